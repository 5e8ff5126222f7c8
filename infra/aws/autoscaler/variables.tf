variable "name" {
  description = "Names the function and prefixes everything else."
  type        = string
  default     = "bellows"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,19}$", var.name))
    error_message = "The name must be 5 to 20 small letters, digits and hyphens."
  }
}

variable "jar_path" {
  description = "The built functions/aws/target/bellows-aws.jar."
  type        = string

  validation {
    condition     = fileexists(var.jar_path)
    error_message = "The jar does not exist. Build it with 'mvn package'."
  }
}

variable "mode" {
  description = "shadow decides and logs, and has no permission to resize. live resizes."
  type        = string
  default     = "shadow"
  nullable    = false

  validation {
    condition     = contains(["shadow", "live"], var.mode)
    error_message = "The mode must be shadow or live."
  }
}

variable "policies" {
  description = "Policy documents in any supported format, by the name that a cluster's bellows-policy tag or label gives."
  type        = map(string)

  validation {
    condition     = alltrue([for name, text in var.policies : can(regex("^[a-z0-9][a-z0-9_-]{0,62}$", name)) && trimspace(text) != ""])
    error_message = "A policy needs content, and a name of small letters, digits, hyphens and underscores, without a file ending."
  }
}

variable "memory_mb" {
  description = "Memory for each function. 256 is enough; more also brings more CPU, and so a quicker start."
  type        = number
  default     = 512
  nullable    = false

  validation {
    condition     = var.memory_mb >= 256
    error_message = "Bellows needs at least 256 MB."
  }
}

variable "snap_start" {
  description = "Start from a snapshot of the initialised function."
  type        = bool
  default     = false
  nullable    = false
}

variable "log_retention_days" {
  description = "How long the log, the complete record of decisions, is kept."
  type        = number
  default     = 90
  nullable    = false
}

variable "alarm_topic_arns" {
  description = "SNS topics that hear when Bellows is silent, failing or stuck."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "vpc" {
  description = "Where to run the function so that it can reach YARN. The subnets also need a route to the AWS APIs."
  type = object({
    subnet_ids         = list(string)
    security_group_ids = list(string)
  })
  default = null
}

variable "ca_bundle" {
  description = "PEM certificates of the authority that signs the clusters' own, for services on TLS. Lambda's settings hold 4 KB in all."
  type        = string
  default     = ""
  nullable    = false
}

variable "yarn_urls" {
  description = "ResourceManager addresses to use instead of those in a cluster's description. {cluster} stands for its id or name."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "tags" {
  description = "Tags for every resource."
  type        = map(string)
  default     = {}
  nullable    = false
}
