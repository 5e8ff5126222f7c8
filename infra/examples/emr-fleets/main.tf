variable "subnet_id" {
  description = "The subnet for the cluster and the function. It needs a route to the AWS APIs, such as a NAT gateway."
  type        = string
}

variable "mode" {
  description = "shadow, until you have watched its decisions; then live."
  type        = string
  default     = "shadow"
}

variable "alarm_topic_arns" {
  description = "SNS topics that hear when Bellows is silent or failing. Live mode needs one."
  type        = list(string)
  default     = []
}

variable "jar_path" {
  description = "The built function."
  type        = string
  default     = "../../../functions/aws/target/bellows-aws.jar"
}

data "aws_subnet" "this" {
  id = var.subnet_id
}

# The function runs beside the cluster, so that it can ask YARN and Spark which nodes they need.
resource "aws_security_group" "function" {
  name_prefix = "bellows-"
  vpc_id      = data.aws_subnet.this.vpc_id
}

resource "aws_vpc_security_group_egress_rule" "function" {
  security_group_id = aws_security_group.function.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

module "bellows" {
  source = "../../aws/autoscaler"

  jar_path         = var.jar_path
  mode             = var.mode
  alarm_topic_arns = var.alarm_topic_arns
  vpc              = { subnet_ids = [var.subnet_id], security_group_ids = [aws_security_group.function.id] }
  policies = {
    etl = <<-YAML
      # Mixed instance types hide the size of a unit, so the policy states it.
      version: 1
      max: 40
      maxOnDemand: 10
      demand: balanced
      pools:
        - {market: spot, nodeMemoryMb: 12288, nodeVcores: 4}
        - {market: on-demand, nodeMemoryMb: 12288, nodeVcores: 4}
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
  bellows_access              = { function_security_group = aws_security_group.function.id }
  application_masters_on_core = true

  # Fleets obey this timeout alone, so it must be longer than the longest job.
  yarn_decommission_timeout = "12h"
  drain_waits_for           = "shuffle"

  master_instance_fleet = {
    target_on_demand_capacity = 1
    instance_type_configs     = [{ instance_type = "m5.xlarge" }]
  }
  core_instance_fleet = {
    target_on_demand_capacity = 2
    instance_type_configs = [
      { instance_type = "m5.xlarge", ebs_config = [{ size = 256, type = "gp3", iops = 4000, volumes_per_instance = 4 }] },
    ]
  }
  task_instance_fleet = {
    target_spot_capacity = 1
    instance_type_configs = [
      { instance_type = "m5.xlarge", weighted_capacity = 1, bid_price_as_percentage_of_on_demand_price = 80 },
      { instance_type = "m5.2xlarge", weighted_capacity = 2, bid_price = "0.30" },
    ]
    launch_specifications = {
      # This timeout and its action apply only while the cluster is created. Later, the policy's second pool stands in for spot.
      spot_specification = { allocation_strategy = "capacity-optimized", timeout_action = "SWITCH_TO_ON_DEMAND", timeout_duration_minutes = 10 }
    }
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
