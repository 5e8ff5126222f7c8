variable "project" {
  description = "The cluster's project."
  type        = string
}

variable "region" {
  description = "The cluster's region."
  type        = string
}

variable "name" {
  description = "The cluster's name."
  type        = string
}

variable "image_version" {
  description = "The Dataproc image. Drains can be cancelled from 2.0.57 and 2.1.5."
  type        = string
  default     = "2.2-debian12"
  nullable    = false
}

variable "master_config" {
  description = "The masters."
  type = object({
    num_instances     = optional(number, 1)
    machine_type      = optional(string)
    boot_disk_type    = optional(string)
    boot_disk_size_gb = optional(number, 500)
    num_local_ssds    = optional(number)
  })
  default  = {}
  nullable = false
}

variable "worker_config" {
  description = "The primary workers, which hold HDFS. Terraform owns their number."
  type = object({
    num_instances     = optional(number, 2)
    machine_type      = optional(string)
    boot_disk_type    = optional(string)
    boot_disk_size_gb = optional(number, 500)
    num_local_ssds    = optional(number)
  })
  default  = {}
  nullable = false

  validation {
    condition     = var.worker_config.num_instances >= 2
    error_message = "A cluster needs at least two primary workers."
  }
}

variable "secondary_worker_config" {
  description = "The secondary workers. Their number counts at creation only; then Bellows owns it."
  type = object({
    num_instances     = optional(number, 0)
    preemptibility    = optional(string, "SPOT")
    boot_disk_type    = optional(string)
    boot_disk_size_gb = optional(number, 500)
    num_local_ssds    = optional(number)
  })
  default  = {}
  nullable = false

  validation {
    condition     = contains(["SPOT", "PREEMPTIBLE", "NON_PREEMPTIBLE"], var.secondary_worker_config.preemptibility)
    error_message = "The preemptibility must be SPOT, PREEMPTIBLE or NON_PREEMPTIBLE."
  }
}

variable "gce_cluster_config" {
  description = "The machines' network and identity. Nodes get no public address, so the subnet needs Private Google Access. internal_ip_only counts at creation only."
  type = object({
    zone             = optional(string)
    network          = optional(string)
    subnetwork       = optional(string)
    service_account  = optional(string)
    internal_ip_only = optional(bool, true)
    tags             = optional(set(string))
    metadata         = optional(map(string))
  })
  default  = {}
  nullable = false
}

variable "component_gateway" {
  description = "Enables Component Gateway, through which Bellows can read YARN with no VPC. Changing it replaces the cluster."
  type        = bool
  default     = false
  nullable    = false
}

variable "staging_bucket" {
  description = "A bucket for the cluster's staging files."
  type        = string
  default     = null
}

variable "optional_components" {
  description = "Further components, such as TRINO."
  type        = set(string)
  default     = null
}

variable "properties" {
  description = "Cluster properties. They win over the module's own."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "labels" {
  description = "Labels for the cluster."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "graceful_decommission_timeout" {
  description = "How long work may drain in a shrink that Terraform itself makes, such as 90m. Bellows' shrinks use the policy's timeout."
  type        = string
  default     = "24h"
  nullable    = false

  validation {
    condition     = try(tonumber(regex("^([0-9]+)[smhd]$", var.graceful_decommission_timeout)[0]) * { s = 1, m = 60, h = 3600, d = 86400 }[substr(var.graceful_decommission_timeout, -1, 1)] <= 86400, false)
    error_message = "The timeout must be a number and a unit, such as 90m, and at most 24h."
  }
}

variable "bellows_policy" {
  description = "The name of the Bellows policy that scales this cluster."
  type        = string
  default     = null
}

variable "bellows_mode" {
  description = "shadow or paused, to restrain Bellows on this cluster alone, or live, to have an opt-in deployment resize it."
  type        = string
  default     = null

  validation {
    condition     = contains(["shadow", "paused", "live"], coalesce(var.bellows_mode, "shadow"))
    error_message = "Use shadow, paused or live, or leave it unset."
  }
}

variable "notification_channels" {
  description = "Where the cluster's backlog alert goes: the autoscaler module's notification_channel."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "bellows_access" {
  description = "Opens the ports of YARN, and of Trino if trino_port is given, to the functions' subnet. Spark is read through YARN's port. The cluster needs a network tag."
  type = object({
    network       = string
    source_ranges = list(string)
    trino_port    = optional(number)
  })
  default = null

  validation {
    condition     = var.bellows_access == null || try(length(var.gce_cluster_config.tags), 0) > 0
    error_message = "Give gce_cluster_config.tags, or the firewall rule would open every machine of the network."
  }
}

variable "initialization_action" {
  description = "Scripts in Cloud Storage that each node runs when it is created."
  type        = list(object({ script = string, timeout_sec = optional(number) }))
  default     = []
  nullable    = false
}

variable "idle_delete_ttl" {
  description = "How long the cluster may be idle before Dataproc deletes it, in seconds, such as 3600s."
  type        = string
  default     = null
}

variable "autoscaling_policy_uri" {
  description = "Dataproc's own autoscaling policy. While one is attached, Bellows only watches."
  type        = string
  default     = null
}
