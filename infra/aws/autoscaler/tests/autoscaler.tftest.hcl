mock_provider "aws" {
  source = "../../mocks/aws"
}

variables {
  jar_path = "versions.tf" # any file will do for a mock
  policies = { etl = "{max: 9, demand: balanced}" }
}

run "shadow_is_the_default_and_may_not_resize" {
  assert {
    condition     = aws_lambda_function.this.environment[0].variables.BELLOWS_MODE == "shadow" && !strcontains(aws_iam_role_policy.this.policy, "Modify")
    error_message = "A shadow deployment must have no permission to resize."
  }

  assert {
    condition     = aws_lambda_function.this.runtime == "java21" && aws_lambda_function.this.timeout < 300 && !strcontains(aws_iam_role_policy.this.policy, "ec2:")
    error_message = "The function must end within an intent's lease, and have no network permission outside a VPC."
  }

  assert {
    condition     = aws_s3_object.policy["etl"].key == "etl.yaml" && aws_cloudwatch_event_rule.this["tick"].schedule_expression == "rate(1 minute)"
    error_message = "The policy must be stored, and the tick must run each minute."
  }
}

run "a_new_heartbeat_alarm_waits_ten_minutes" {
  assert {
    condition     = timecmp(timeadd("1970-01-01T00:00:00Z", "${local.watch_from}s"), timeadd(formatdate("YYYY-MM-DD'T'hh:mm':00Z'", terraform_data.created.output), "10m")) == 0
    error_message = "The alarm must begin to judge ten minutes after it was created."
  }

  assert {
    condition     = strcontains(aws_cloudwatch_event_rule.this["shortages"].event_pattern, "EMR Instance Fleet Resize")
    error_message = "Events that report a shortage must reach the function."
  }
}

run "live_resizes_tagged_clusters_only" {
  variables {
    mode             = "live"
    snap_start       = true
    vpc              = { subnet_ids = ["subnet-1"], security_group_ids = ["sg-1"] }
    alarm_topic_arns = ["arn:aws:sns:us-east-1:123456789012:on-call"]
  }

  assert {
    condition     = [for statement in jsondecode(aws_iam_role_policy.this.policy).Statement : statement.Condition if strcontains(jsonencode(statement.Action), "Modify")] == [{ Null = { "aws:ResourceTag/bellows-policy" = "false" } }]
    error_message = "Resizing must be allowed once, and on tagged clusters only."
  }

  assert {
    condition     = aws_lambda_function.this.snap_start[0].apply_on == "PublishedVersions" && strcontains(aws_iam_role_policy.this.policy, "ec2:CreateNetworkInterface")
    error_message = "SnapStart and the VPC must be passed on."
  }

  assert {
    condition     = aws_cloudwatch_metric_alarm.heartbeat.treat_missing_data == "breaching" && alltrue([for alarm in [aws_cloudwatch_metric_alarm.untracked, aws_cloudwatch_metric_alarm.condition["starved"]] : length(alarm.alarm_actions) == 1])
    error_message = "Silence, starved work and failures without a condition must reach the topic."
  }

  assert {
    condition     = aws_cloudwatch_metric_alarm.visits.dimensions.QueueName == aws_sqs_queue.visits.name && aws_cloudwatch_metric_alarm.visits.threshold == 120 && length(aws_cloudwatch_metric_alarm.visits.alarm_actions) == 1
    error_message = "A queue that no one reads must reach the topic before its messages expire."
  }
}

run "refuses_bad_variables" {
  command = plan

  variables {
    name      = "Bad Name"
    mode      = "on"
    jar_path  = "absent.jar"
    memory_mb = 128
    policies  = { "etl.yaml" = "max: 1" }
  }

  expect_failures = [var.name, var.mode, var.jar_path, var.memory_mb, var.policies]
}

run "tells_chat_and_pages_with_a_recovery" {
  variables {
    alarm_topic_arns   = ["arn:aws:sns:us-east-1:123456789012:on-call"]
    chat_topic_arn     = "arn:aws:sns:us-east-1:123456789012:chat"
    webhook_secret_arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:hook-a1b2c3"
  }

  assert {
    condition     = toset(flatten([for statement in jsondecode(aws_iam_role_policy.this.policy).Statement : statement.Resource if can(regex("sns:|secretsmanager:|kms:", jsonencode(statement.Action)))])) == toset([var.chat_topic_arn, var.webhook_secret_arn])
    error_message = "The function must reach that topic and that secret, and no other."
  }

  assert {
    condition     = alltrue([for alarm in [aws_cloudwatch_metric_alarm.condition["blind"], aws_cloudwatch_metric_alarm.dead_letters] : length(alarm.alarm_actions) == 1 && length(alarm.ok_actions) == 1])
    error_message = "A blind cluster and a dead letter must page, and so must their recovery."
  }

  assert {
    condition     = aws_s3_bucket_versioning.policies.versioning_configuration[0].status == "Enabled" && yamldecode(output.cli_config).deployments[0].state == "dynamodb://bellows-state"
    error_message = "Old policies must be kept, and the configuration must lead to the state."
  }
}

run "live_needs_somebody_to_alarm" {
  command = plan

  variables {
    mode = "live"
  }

  expect_failures = [var.mode]
}
