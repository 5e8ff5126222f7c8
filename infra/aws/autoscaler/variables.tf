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
  description = "shadow decides and logs, and has no permission to resize. opt-in resizes only the clusters with bellows-mode=live. live resizes all that have a policy."
  type        = string
  default     = "shadow"
  nullable    = false

  validation {
    condition     = contains(["shadow", "opt-in", "live"], var.mode)
    error_message = "The mode must be shadow, opt-in or live."
  }

  validation {
    condition     = var.mode == "shadow" || length(var.alarm_topic_arns) > 0
    error_message = "A deployment that resizes needs an SNS topic in alarm_topic_arns, or nobody would hear that it has stopped."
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

variable "paging_conditions" {
  description = "The conditions that raise an alarm once they have lasted. Every condition is announced to chat, whatever this says."
  type        = set(string)
  default     = ["blind", "failing", "stuck", "starved", "contested", "sick-nodes"]
  nullable    = false

  validation {
    condition     = length(setsubtract(var.paging_conditions, ["blind", "failing", "stuck", "at-maximum", "fallback", "contested", "sick-nodes", "starved", "degraded"])) == 0
    error_message = "The conditions are blind, failing, stuck, at-maximum, fallback, contested, sick-nodes, starved and degraded."
  }
}

variable "chat_topic_arn" {
  description = "An SNS topic that gets one message when a cluster's condition has lasted and one when it ends, in the format that Amazon Q posts to Slack."
  type        = string
  default     = ""
  nullable    = false
}

variable "webhook_secret_arn" {
  description = "A Secrets Manager secret that holds the address of a webhook for the same messages."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = can(regex("^(arn:[^:]+:secretsmanager:.+)?$", var.webhook_secret_arn))
    error_message = "Give the secret's ARN. The webhook's address itself must not be in Terraform's state."
  }
}

variable "kms_key_arns" {
  description = "Your own KMS keys that encrypt the chat topic or the secrets."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "cli_profile" {
  description = "The AWS profile that your operators use for this account. It only goes into the output cli_config."
  type        = string
  default     = ""
  nullable    = false
}

variable "trino" {
  description = "How to reach Trino where its defaults do not apply. In url, {host} is the master; in worker_url, a worker. The password is kept in Secrets Manager."
  type = object({
    url                 = optional(string, "")
    worker_url          = optional(string, "")
    user                = optional(string, "")
    password_secret_arn = optional(string, "")
  })
  default  = {}
  nullable = false
}
