locals {
  rules = {
    tick = { schedule = "rate(1 minute)", pattern = null }
    alarms = { schedule = null, pattern = jsonencode({
      source      = ["aws.cloudwatch"]
      detail-type = ["CloudWatch Alarm State Change"]
      detail = {
        state         = { value = ["ALARM"] }
        configuration = { metrics = { metricStat = { metric = { dimensions = { JobFlowId = [{ exists = true }] } } } } }
      }
    }) }
    emr = { schedule = null, pattern = jsonencode({
      source      = ["aws.emr"]
      detail-type = ["EMR Cluster State Change", "EMR Instance Group State Change", "EMR Instance Fleet State Change", "EMR Auto Scaling Policy State Change"]
      detail      = { state = [{ anything-but = ["STARTING", "PROVISIONING", "BOOTSTRAPPING", "RESIZING", "TERMINATING"] }] }
    }) }

    # These have no state. Their eventCode reports a shortage or a quota, in several spellings, which the function reads.
    shortages = { schedule = null, pattern = jsonencode({
      source      = ["aws.emr"]
      detail-type = ["EMR Instance Group Resize", "EMR Instance Fleet Resize"]
      detail      = { eventCode = [{ exists = true }] }
    }) }
  }
}

resource "aws_cloudwatch_event_rule" "this" {
  for_each = local.rules

  name                = "${var.name}-${each.key}"
  schedule_expression = each.value.schedule
  event_pattern       = each.value.pattern
  tags                = var.tags
}

resource "aws_cloudwatch_event_target" "this" {
  for_each = local.rules

  rule = aws_cloudwatch_event_rule.this[each.key].name
  arn  = aws_lambda_alias.current.arn
}

resource "aws_lambda_permission" "rule" {
  for_each = local.rules

  statement_id  = each.key
  action        = "lambda:InvokeFunction"
  function_name = aws_lambda_function.this.function_name
  qualifier     = aws_lambda_alias.current.name
  principal     = "events.amazonaws.com"
  source_arn    = aws_cloudwatch_event_rule.this[each.key].arn
}

resource "aws_lambda_permission" "alarm_action" {
  statement_id   = "alarm-action"
  action         = "lambda:InvokeFunction"
  function_name  = aws_lambda_function.this.function_name
  qualifier      = aws_lambda_alias.current.name
  principal      = "lambda.alarms.cloudwatch.amazonaws.com"
  source_account = local.account
  source_arn     = "arn:${local.partition}:cloudwatch:${local.region}:${local.account}:alarm:*"
}

# A visit that has waited this long is overtaken by a later tick's, so it is left to expire.
# For the same reason, a failed one comes back just after the function's timeout, not after the six times that AWS advises.
resource "aws_sqs_queue" "visits" {
  name                       = "${var.name}-visits"
  message_retention_seconds  = 180
  visibility_timeout_seconds = 70
  sqs_managed_sse_enabled    = true
  tags                       = var.tags
}

resource "aws_lambda_event_source_mapping" "visits" {
  event_source_arn        = aws_sqs_queue.visits.arn
  function_name           = aws_lambda_alias.current.arn
  batch_size              = 1
  function_response_types = ["ReportBatchItemFailures"]
}

resource "aws_sqs_queue" "dead_letters" {
  name                      = "${var.name}-dead-letters"
  message_retention_seconds = 14 * 86400
  sqs_managed_sse_enabled   = true
  tags                      = var.tags
}

resource "aws_lambda_function_event_invoke_config" "this" {
  function_name                = aws_lambda_function.this.function_name
  qualifier                    = aws_lambda_alias.current.name
  maximum_retry_attempts       = 2
  maximum_event_age_in_seconds = 600

  destination_config {
    on_failure {
      destination = aws_sqs_queue.dead_letters.arn
    }
  }
}
