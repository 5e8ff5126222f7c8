variable "project" {
  description = "The project that holds the functions and the clusters."
  type        = string
}

variable "region" {
  description = "Where the functions and buckets live."
  type        = string
}

variable "cluster_regions" {
  description = "The regions whose clusters are scaled, each with its own tick. By default, the region of the functions."
  type        = set(string)
  default     = []
  nullable    = false
}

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

variable "zip_path" {
  description = "The built functions/gcp/target/bellows-gcp.zip, which holds the jar alone, as Cloud Functions wants it."
  type        = string

  validation {
    condition     = fileexists(var.zip_path)
    error_message = "The archive does not exist. Build it with 'mvn package'."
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
    condition     = var.mode == "shadow" || length(var.notification_channels) > 0
    error_message = "A deployment that resizes needs a Monitoring channel in notification_channels, or nobody would hear that it has stopped."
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

variable "invokers" {
  description = "Who may call the manual function, such as group:data-platform@example.com."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(setintersection(var.invokers, ["allUsers", "allAuthenticatedUsers"])) == 0
    error_message = "The manual function can resize clusters, so it must not be public."
  }
}

variable "notification_channels" {
  description = "Monitoring channels that hear when Bellows is silent, failing or stuck."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "vpc_connector" {
  description = "A Serverless VPC Access connector through which the functions can reach YARN."
  type        = string
  default     = null
}

variable "direct_vpc" {
  description = "A subnet through which the functions reach YARN with Direct VPC egress, in place of a connector."
  type = object({
    network    = string
    subnetwork = string
    tags       = optional(list(string))
  })
  default = null

  validation {
    condition     = var.direct_vpc == null || var.vpc_connector == null
    error_message = "Give direct_vpc or vpc_connector, not both."
  }
}

variable "component_gateway" {
  description = "Lets the functions read YARN through a cluster's Component Gateway, with no VPC. The permission opens all of the gateway's pages to them."
  type        = bool
  default     = false
  nullable    = false
}

variable "ca_bundle" {
  description = "PEM certificates of the authority that signs the clusters' own, for services on TLS."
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

variable "labels" {
  description = "Labels for every resource that takes them."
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

variable "cluster_projects" {
  description = "Further projects whose clusters this deployment scales. Each gets the function's role, and a tick for each region."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "webhook_secret" {
  description = "The id of a Secret Manager secret in this project. It holds the address of a webhook that gets one message when a cluster's condition has lasted, and one when it ends."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z0-9_-]*$", var.webhook_secret))
    error_message = "Give the secret's short id. The webhook's address itself must not be in Terraform's state."
  }
}

variable "trino" {
  description = "How to reach Trino where its defaults do not apply. In url, {host} is the master; in worker_url, a worker. password_secret is the id of a Secret Manager secret in this project."
  type = object({
    url             = optional(string, "")
    worker_url      = optional(string, "")
    user            = optional(string, "")
    password_secret = optional(string, "")
  })
  default  = {}
  nullable = false
}

variable "build_service_account" {
  description = "The email of the service account that builds the functions, where the project's default one may not."
  type        = string
  default     = null
}

variable "manual_ingress" {
  description = "Where calls to the manual function may come from. They always need authentication."
  type        = string
  default     = "ALLOW_ALL"
  nullable    = false

  validation {
    condition     = contains(["ALLOW_ALL", "ALLOW_INTERNAL_ONLY", "ALLOW_INTERNAL_AND_GCLB"], var.manual_ingress)
    error_message = "The ingress must be ALLOW_ALL, ALLOW_INTERNAL_ONLY or ALLOW_INTERNAL_AND_GCLB."
  }
}

variable "publishers" {
  description = "Who may publish to the topic, such as the service account of a Composer environment that warms clusters."
  type        = set(string)
  default     = []
  nullable    = false
}

variable "operators" {
  description = "Who may run status, history, pause and warm, such as group:on-call@example.com. They get the function's rights to its clusters and buckets."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(setintersection(setunion(var.operators, var.publishers), ["allUsers", "allAuthenticatedUsers"])) == 0
    error_message = "Operators and publishers can have clusters resized, so they must not be the public."
  }
}
