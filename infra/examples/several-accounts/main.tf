# One deployment for each account and region. Each has its own state, quotas and alarms, so trouble in one stays there.

variable "jar_path" {
  description = "The built function."
  type        = string
  default     = "../../../functions/aws/target/bellows-aws.jar"
}

provider "aws" {
  alias   = "staging"
  profile = "staging"
  region  = "eu-west-1"
}

provider "aws" {
  alias   = "production"
  profile = "production"
  region  = "us-east-1"
}

locals {
  policies = { etl = file("${path.module}/../../../examples/demand.yaml") }
}

resource "aws_sns_topic" "staging" {
  provider = aws.staging

  name = "bellows-pages"
}

module "staging" {
  source    = "../../aws/autoscaler"
  providers = { aws = aws.staging }

  jar_path         = var.jar_path
  mode             = "live"
  policies         = local.policies
  cli_profile      = "staging"
  alarm_topic_arns = [aws_sns_topic.staging.arn]
}

# Subscribe your pager to "pages", and Amazon Q to "chat".
resource "aws_sns_topic" "production" {
  for_each = toset(["pages", "chat"])
  provider = aws.production

  name = "bellows-${each.key}"
}

module "production" {
  source    = "../../aws/autoscaler"
  providers = { aws = aws.production }

  jar_path         = var.jar_path
  mode             = "shadow"
  policies         = local.policies
  cli_profile      = "production"
  alarm_topic_arns = [aws_sns_topic.production["pages"].arn]
  chat_topic_arn   = aws_sns_topic.production["chat"].arn
}

output "cli_config" {
  description = "Save this in ~/.config/bellows, and one 'bellows status' covers both accounts."
  value       = yamlencode({ deployments = flatten([for one in [module.staging, module.production] : yamldecode(one.cli_config).deployments]) })
}
