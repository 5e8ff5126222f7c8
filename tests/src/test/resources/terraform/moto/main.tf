provider "aws" {
  region                  = "us-east-1"
  s3_use_path_style       = true
  skip_metadata_api_check = true
}

module "bellows" {
  source = "../../../../../../infra/aws/autoscaler"

  mode             = "live"
  alarm_topic_arns = ["arn:aws:sns:us-east-1:123456789012:on-call"]
  jar_path         = "../../../../../../functions/aws/target/bellows-aws.jar"
  policies         = { etl = "{max: 9, demand: balanced}" }
}
