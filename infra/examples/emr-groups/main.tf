variable "subnet_id" {
  description = "The subnet for the cluster."
  type        = string
}

variable "mode" {
  description = "shadow, until you have watched its decisions; then live."
  type        = string
  default     = "shadow"
}

variable "jar_path" {
  description = "The built function."
  type        = string
  default     = "../../../functions/aws/target/bellows-aws.jar"
}

module "bellows" {
  source = "../../aws/autoscaler"

  jar_path = var.jar_path
  mode     = var.mode
  policies = {
    etl = <<-YAML
      version: 1
      max: 40
      maxOnDemand: 10
      demand: balanced
      gracefulDecommissionTimeout: 4h
      pools:
        - {market: spot}
        - {market: on-demand}
    YAML
  }
}

# The two roles come from "aws emr create-default-roles".
module "cluster" {
  source = "../../aws/emr-cluster"

  name                              = "etl"
  release_label                     = "emr-7.5.0"
  applications                      = ["Hadoop", "Spark"]
  service_role                      = "EMR_DefaultRole"
  ec2_attributes                    = { instance_profile = "EMR_EC2_DefaultRole", subnet_id = var.subnet_id }
  keep_job_flow_alive_when_no_steps = true

  bellows_policy              = "etl"
  application_masters_on_core = true

  # A node that is removed stays until its shuffle data is no longer needed, for at most the policy's timeout.
  drain_waits_for           = "shuffle"
  yarn_decommission_timeout = "4h"

  master_instance_group = { instance_type = "m5.xlarge" }
  core_instance_group = {
    instance_type  = "m5.2xlarge"
    instance_count = 2
    ebs_config     = [{ size = 256, type = "gp3", throughput = 250, volumes_per_instance = 2 }]
  }
  task_instance_groups = {
    spot      = { instance_type = "m5.2xlarge", bid_price = "0.30", ebs_config = [{ size = 128, type = "gp3" }] }
    on-demand = { instance_type = "m5.2xlarge", ebs_config = [{ size = 128, type = "gp3" }] }
  }
}

output "cluster" {
  description = "The cluster as the bellows command names it."
  value       = "emr:${module.cluster.id}"
}

output "cli_settings" {
  description = "The environment for the bellows command."
  value       = module.bellows.cli_settings
}

output "cli_config" {
  description = "Save this in ~/.config/bellows, and the bellows command finds the deployment."
  value       = module.bellows.cli_config
}
