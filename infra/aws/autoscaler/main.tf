data "aws_caller_identity" "current" {}

data "aws_partition" "current" {}

data "aws_region" "current" {}

locals {
  account   = data.aws_caller_identity.current.account_id
  partition = data.aws_partition.current.partition
  region    = data.aws_region.current.region

  shared_settings = {
    BELLOWS_MODE     = var.mode
    BELLOWS_POLICIES = "s3://${aws_s3_bucket.policies.bucket}"
    BELLOWS_STATE    = "dynamodb://${aws_dynamodb_table.state.name}"
  }
}

resource "aws_lambda_function" "this" {
  function_name    = var.name
  description      = "Scales EMR clusters that have the tag bellows-policy."
  role             = aws_iam_role.this.arn
  runtime          = "java21"
  handler          = "io.bellows.aws.ScalingHandler"
  filename         = var.jar_path
  source_code_hash = filebase64sha256(var.jar_path)
  memory_size      = var.memory_mb
  publish          = true
  tags             = var.tags

  # Must stay below the five minutes for which a saved intent is leased.
  timeout = 60

  environment {
    variables = merge(local.shared_settings, {
      BELLOWS_QUEUE_URL = aws_sqs_queue.visits.url
      BELLOWS_YARN_URL  = join(",", var.yarn_urls)
      BELLOWS_CA_BUNDLE = var.ca_bundle

      BELLOWS_ACCOUNT     = local.account
      BELLOWS_TOPIC_ARN   = var.chat_topic_arn
      BELLOWS_WEBHOOK_URL = var.webhook_secret_arn

      BELLOWS_TRINO_URL        = var.trino.url
      BELLOWS_TRINO_WORKER_URL = var.trino.worker_url
      BELLOWS_TRINO_USER       = var.trino.user
      BELLOWS_TRINO_PASSWORD   = var.trino.password_secret_arn

      # For a quick start: no optimising compiler, and enough memory from the outset that loading classes needs few collections.
      JAVA_TOOL_OPTIONS = trimspace(file("${path.module}/../../jvm-options"))
    })
  }

  dynamic "snap_start" {
    for_each = var.snap_start ? ["PublishedVersions"] : []
    content {
      apply_on = snap_start.value
    }
  }

  dynamic "vpc_config" {
    for_each = var.vpc[*]
    content {
      subnet_ids         = vpc_config.value.subnet_ids
      security_group_ids = vpc_config.value.security_group_ids
    }
  }

  depends_on = [aws_iam_role_policy.this, aws_s3_object.policy]
}

# Everything invokes this alias, since SnapStart works on published versions only.
resource "aws_lambda_alias" "current" {
  name             = "current"
  function_name    = aws_lambda_function.this.function_name
  function_version = aws_lambda_function.this.version
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/aws/lambda/${var.name}"
  retention_in_days = var.log_retention_days
  tags              = var.tags
}

resource "aws_dynamodb_table" "state" {
  name         = "${var.name}-state"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  tags         = var.tags

  attribute {
    name = "id"
    type = "S"
  }

  ttl {
    attribute_name = "expiresAt"
    enabled        = true
  }
}

resource "aws_s3_bucket" "policies" {
  bucket = "${var.name}-policies-${local.account}-${local.region}"
  tags   = var.tags

  # Otherwise the policies' old versions would stop a destroy.
  force_destroy = true
}

resource "aws_s3_bucket_versioning" "policies" {
  bucket = aws_s3_bucket.policies.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "policies" {
  bucket                  = aws_s3_bucket.policies.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

# The reader goes by content, so a JSON policy may have this ending too. It is the first that Bellows looks for.
resource "aws_s3_object" "policy" {
  for_each = var.policies

  bucket  = aws_s3_bucket_versioning.policies.bucket
  key     = "${each.key}.yaml"
  content = each.value
}
