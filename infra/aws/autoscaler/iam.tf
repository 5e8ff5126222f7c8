locals {
  clusters = "arn:${local.partition}:elasticmapreduce:${local.region}:${local.account}:cluster/*"

  statements = concat(
    [
      # These two have no resource to be scoped to.
      { Action = ["elasticmapreduce:ListClusters", "cloudwatch:GetMetricData"], Resource = ["*"] },
      {
        Action = [
          "elasticmapreduce:DescribeCluster",
          "elasticmapreduce:GetManagedScalingPolicy",
          "elasticmapreduce:ListInstanceFleets",
          "elasticmapreduce:ListInstanceGroups",
          "elasticmapreduce:ListInstances",
        ]
        Resource = [local.clusters]
      },
      { Action = ["dynamodb:GetItem", "dynamodb:PutItem"], Resource = [aws_dynamodb_table.state.arn] },
      { Action = ["s3:GetObject"], Resource = ["${aws_s3_bucket.policies.arn}/*"] },
      # Without this, S3 calls a missing policy a denied one.
      { Action = ["s3:ListBucket"], Resource = [aws_s3_bucket.policies.arn] },
      { Action = ["sqs:SendMessage"], Resource = [aws_sqs_queue.visits.arn, aws_sqs_queue.dead_letters.arn] },
      # What Lambda itself does under this role.
      { Action = ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"], Resource = [aws_sqs_queue.visits.arn] },
      { Action = ["logs:CreateLogStream", "logs:PutLogEvents"], Resource = ["${aws_cloudwatch_log_group.this.arn}:*"] },
    ],
    [for mode in [var.mode] : {
      Action    = ["elasticmapreduce:ModifyInstanceFleet", "elasticmapreduce:ModifyInstanceGroups"]
      Resource  = [local.clusters]
      Condition = { Null = { "aws:ResourceTag/bellows-policy" = "false" } }
    } if mode != "shadow"],
    # Which of these exist may not be known until an apply, so the statements without a resource are dropped below.
    [
      { Action = ["sns:Publish"], Resource = compact([var.chat_topic_arn]) },
      { Action = ["secretsmanager:GetSecretValue"], Resource = compact([var.webhook_secret_arn, var.trino.password_secret_arn]) },
      { Action = ["kms:Decrypt", "kms:GenerateDataKey"], Resource = var.kms_key_arns },
    ],
    [for vpc in var.vpc[*] : {
      Action = [
        "ec2:AssignPrivateIpAddresses",
        "ec2:CreateNetworkInterface",
        "ec2:DeleteNetworkInterface",
        "ec2:DescribeNetworkInterfaces",
        "ec2:DescribeSubnets",
        "ec2:UnassignPrivateIpAddresses",
      ]
      Resource = ["*"]
    }],
  )
}

resource "aws_iam_role" "this" {
  name = "${var.name}-${local.region}"
  tags = var.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "this" {
  name = var.name
  role = aws_iam_role.this.id

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [for statement in local.statements : merge({ Effect = "Allow" }, statement) if length(statement.Resource) > 0]
  })
}
