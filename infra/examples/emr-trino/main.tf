variable "network" {
  description = "A private subnet with a route to the AWS APIs, and its VPC."
  type = object({
    vpc_id    = string
    subnet_id = string
  })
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

resource "aws_security_group" "this" {
  for_each = toset(["function", "master", "workers"])

  name_prefix = "trino-${each.key}-"
  vpc_id      = var.network.vpc_id
}

resource "aws_vpc_security_group_egress_rule" "function" {
  security_group_id = aws_security_group.this["function"].id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

module "bellows" {
  source = "../../aws/autoscaler"

  jar_path         = var.jar_path
  mode             = var.mode
  alarm_topic_arns = var.alarm_topic_arns
  policies         = { trino = file("${path.module}/../../../examples/trino.yaml") }
  vpc              = { subnet_ids = [var.network.subnet_id], security_group_ids = [aws_security_group.this["function"].id] }
}

resource "aws_s3_bucket" "scripts" {
  bucket_prefix = "trino-scripts-"
}

resource "aws_s3_object" "allow_drains" {
  bucket  = aws_s3_bucket.scripts.id
  key     = "allow-drains.sh"
  content = file("${path.module}/allow-drains.sh")
}

# The two roles come from "aws emr create-default-roles".
module "cluster" {
  source = "../../aws/emr-cluster"

  name                              = "trino"
  release_label                     = "emr-7.12.0"
  applications                      = ["Trino"]
  service_role                      = "EMR_DefaultRole"
  keep_job_flow_alive_when_no_steps = true

  ec2_attributes = {
    instance_profile                  = "EMR_EC2_DefaultRole"
    subnet_id                         = var.network.subnet_id
    additional_master_security_groups = aws_security_group.this["master"].id
    additional_slave_security_groups  = aws_security_group.this["workers"].id
  }

  bellows_policy = "trino"
  bellows_access = {
    function_security_group = aws_security_group.this["function"].id
    master_security_group   = aws_security_group.this["master"].id
    worker_security_group   = aws_security_group.this["workers"].id
    trino_port              = 8889
  }

  bootstrap_action = [{ name = "Let Bellows drain workers", path = "s3://${aws_s3_object.allow_drains.bucket}/${aws_s3_object.allow_drains.key}" }]

  configurations_json = jsonencode([{
    Classification = "trino-config"
    Properties = {
      "access-control.config-files" = "/etc/bellows/access-control.properties"
      # A query that finds too few workers must outlast a tick and a node's boot.
      "query-manager.required-workers-max-wait" = "15m"
    }
  }])

  master_instance_group = { instance_type = "r5.xlarge" }
  core_instance_group   = { instance_type = "r5.2xlarge", instance_count = 1 }
  task_instance_groups  = { workers = { instance_type = "r5.2xlarge" } }
}

output "cli_config" {
  description = "Save this in ~/.config/bellows, and the bellows command finds the deployment."
  value       = module.bellows.cli_config
}
