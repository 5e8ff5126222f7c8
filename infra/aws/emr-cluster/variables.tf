variable "name" {
  description = "The cluster's name."
  type        = string
}

variable "release_label" {
  description = "The EMR release, such as emr-7.5.0."
  type        = string

  validation {
    condition     = can(regex("^emr-([a-z]+-)*[0-9]+\\.", var.release_label))
    error_message = "The release label must look like emr-7.5.0 or emr-spark-8.0.0."
  }
}

variable "service_role" {
  description = "The IAM role that EMR assumes."
  type        = string
}

variable "applications" {
  description = "The applications to install, such as Spark."
  type        = set(string)
  default     = null
}

variable "autoscaling_role" {
  description = "The IAM role for a native autoscaling_policy."
  type        = string
  default     = null
}

variable "configurations" {
  description = "Configurations as JSON, a path or a URL. Prefer configurations_json."
  type        = string
  default     = null
}

variable "configurations_json" {
  description = "Configurations as a JSON list. The module's YARN settings are merged in, and yours win."
  type        = string
  default     = null

  validation {
    condition     = var.configurations_json == null || can(concat(jsondecode(var.configurations_json), []))
    error_message = "The configurations must be a JSON list."
  }
}

variable "additional_info" {
  description = "JSON that selects further EMR features."
  type        = string
  default     = null
}

variable "custom_ami_id" {
  description = "An AMI to use instead of the release's own."
  type        = string
  default     = null
}

variable "ebs_root_volume_size" {
  description = "The size of each instance's root volume, in GiB."
  type        = number
  default     = null
}

variable "keep_job_flow_alive_when_no_steps" {
  description = "Whether the cluster stays up after its last step."
  type        = bool
  default     = null
}

variable "log_uri" {
  description = "Where in S3 the cluster's logs go."
  type        = string
  default     = null
}

variable "scale_down_behavior" {
  description = "When EMR ends an instance. Only TERMINATE_AT_TASK_COMPLETION drains it."
  type        = string
  default     = "TERMINATE_AT_TASK_COMPLETION"
  nullable    = false

  validation {
    condition     = var.scale_down_behavior == "TERMINATE_AT_TASK_COMPLETION" || (var.scale_down_behavior == "TERMINATE_AT_INSTANCE_HOUR" && var.bellows_policy == null)
    error_message = "Use TERMINATE_AT_TASK_COMPLETION. TERMINATE_AT_INSTANCE_HOUR kills running work, so it cannot go with a Bellows policy."
  }
}

variable "security_configuration" {
  description = "The name of an EMR security configuration."
  type        = string
  default     = null
}

variable "step" {
  description = "Steps to run when the cluster starts."
  type = list(object({
    name              = string
    action_on_failure = string
    hadoop_jar_step = object({
      jar        = string
      main_class = optional(string)
      args       = optional(list(string))
      properties = optional(map(string))
    })
  }))
  default = null
}

variable "step_concurrency_level" {
  description = "How many steps may run at once."
  type        = number
  default     = null
}

variable "bootstrap_action" {
  description = "Scripts to run on each node before Hadoop starts."
  type = list(object({
    name = string
    path = string
    args = optional(list(string))
  }))
  default  = []
  nullable = false
}

variable "ec2_attributes" {
  description = "The instances' profile, network and security groups."
  type = object({
    instance_profile                  = string
    key_name                          = optional(string)
    subnet_id                         = optional(string)
    subnet_ids                        = optional(set(string))
    emr_managed_master_security_group = optional(string)
    emr_managed_slave_security_group  = optional(string)
    service_access_security_group     = optional(string)
    additional_master_security_groups = optional(string)
    additional_slave_security_groups  = optional(string)
  })
}

variable "kerberos_attributes" {
  description = "Kerberos settings. Bellows cannot read YARN directly on a cluster that has them."
  type = object({
    realm                                = string
    kdc_admin_password                   = string
    ad_domain_join_user                  = optional(string)
    ad_domain_join_password              = optional(string)
    cross_realm_trust_principal_password = optional(string)
  })
  default   = null
  sensitive = true
}

variable "termination_protection" {
  description = "Whether the cluster is protected from termination."
  type        = bool
  default     = null
}

variable "visible_to_all_users" {
  description = "Whether other IAM principals, Bellows among them, can see the cluster."
  type        = bool
  default     = null
}

variable "tags" {
  description = "Tags for the cluster. EMR cannot tag single groups or fleets."
  type        = map(string)
  default     = {}
  nullable    = false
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

variable "alarm_actions" {
  description = "Further actions for the cluster's alarms. Bellows needs none: it hears of them through EventBridge."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "yarn_decommission_timeout" {
  description = "How long YARN lets a node drain, such as 6h. It is the only timeout that fleets obey. Null leaves it unset."
  type        = string
  default     = "24h"

  validation {
    condition     = var.yarn_decommission_timeout == null || can(regex("^[1-9][0-9]*[smhd]$", var.yarn_decommission_timeout))
    error_message = "The timeout must be a number and a unit, such as 90m or 6h."
  }
}

variable "drain_waits_for" {
  description = "Makes a draining node wait for its shuffle data (shuffle, from EMR 7.4) or for the applications that ran on it (applications, from 6.8). Spark then avoids the node for all of yarn_decommission_timeout. Setting this on a running cluster replaces the cluster."
  type        = string
  default     = null

  validation {
    condition     = contains(["shuffle", "applications"], coalesce(var.drain_waits_for, "shuffle"))
    error_message = "Use shuffle or applications, or leave it unset for EMR's own behaviour."
  }
}

variable "bellows_access" {
  description = "Opens the ports of YARN and of Spark's proxy to the function's security group. With trino_port, it opens that on the master and the workers too. Give groups that the cluster has in ec2_attributes. Without master_security_group, the one that EMR manages is used."
  type = object({
    function_security_group = string
    master_security_group   = optional(string)
    worker_security_group   = optional(string)
    trino_port              = optional(number)
  })
  default = null

  validation {
    condition     = try(var.bellows_access.trino_port == null || var.bellows_access.worker_security_group != null, true)
    error_message = "Bellows drains each Trino worker itself, so trino_port needs worker_security_group."
  }
}
variable "application_masters_on_core" {
  description = "Keep application masters, and so Spark drivers, off task nodes."
  type        = bool
  default     = false
  nullable    = false
}

# An object type would silently drop a misspelt key, and ebs_config with it. So these take any value, and checks.tf holds
# each level of them against the keys that it may have.

variable "master_instance_group" {
  description = "The master group. Keys: instance_type, instance_count, name, bid_price, ebs_config."
  type        = any
  default     = null
}

variable "core_instance_group" {
  description = "The core group. Keys: instance_type, instance_count, name, bid_price, ebs_config, autoscaling_policy."
  type        = any
  default     = null
}

variable "task_instance_groups" {
  description = "Task groups by name. Keys: instance_type, instance_count, name, bid_price, ebs_config, ebs_optimized, configurations_json, autoscaling_policy."
  type        = any
  default     = {}
  nullable    = false
}

variable "master_instance_fleet" {
  description = "The master fleet. Keys: name, target_on_demand_capacity, target_spot_capacity, instance_type_configs, launch_specifications."
  type        = any
  default     = null
}

variable "core_instance_fleet" {
  description = "The core fleet. Keys: name, target_on_demand_capacity, target_spot_capacity, instance_type_configs, launch_specifications."
  type        = any
  default     = null
}

variable "task_instance_fleet" {
  description = "The task fleet. Keys: name, target_on_demand_capacity, target_spot_capacity, instance_type_configs, launch_specifications."
  type        = any
  default     = null
}
