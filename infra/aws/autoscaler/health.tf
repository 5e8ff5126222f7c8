locals {
  charts = {
    "Ticks"                        = "SEARCH('{Bellows,deployment} deployment=\"${var.name}\" MetricName=\"heartbeat\"', 'Sum', 60)"
    "Errors by cause"              = "SEARCH('{Bellows,cause,deployment} deployment=\"${var.name}\"', 'Sum', 60)"
    "Wanted size"                  = "SEARCH('{Bellows,cluster,deployment} deployment=\"${var.name}\" MetricName=\"wanted\"', 'Maximum', 60)"
    "Running size"                 = "SEARCH('{Bellows,cluster,deployment} deployment=\"${var.name}\" MetricName=\"running\"', 'Maximum', 60)"
    "Stuck resizes"                = "SEARCH('{Bellows,deployment} deployment=\"${var.name}\" MetricName=\"stuck\"', 'Sum', 60)"
    "Share of time at the maximum" = "SEARCH('{Bellows,deployment} deployment=\"${var.name}\" MetricName=\"atMaximum\"', 'Average', 300)"
  }
}

# A cluster's own trouble pages as its condition. This alarm is for failures that no condition can record, as when the state cannot be read.
resource "aws_cloudwatch_metric_alarm" "untracked" {
  alarm_name          = "${var.name}-untracked-errors"
  alarm_description   = "Bellows: passes keep failing before they can record a condition. The ERROR records in the log group ${aws_cloudwatch_log_group.this.name} say why."
  namespace           = "Bellows"
  metric_name         = "untracked"
  dimensions          = { deployment = var.name }
  statistic           = "Sum"
  period              = 60
  datapoints_to_alarm = 5
  # The figures come by way of the log, so the newest minutes may be late, and must not clear the alarm.
  evaluation_periods  = 7
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_topic_arns
  ok_actions          = var.alarm_topic_arns
  tags                = var.tags
}

# The function counts a condition on every pass from the moment that it announces it, so the alarm clears by itself.
resource "aws_cloudwatch_metric_alarm" "condition" {
  for_each = var.paging_conditions

  alarm_name          = "${var.name}-condition-${each.key}"
  alarm_description   = "Bellows: a cluster in ${local.account}, ${local.region}, has the condition ${each.key}. 'bellows status --problems' names it, and 'bellows status CLUSTER' says what to do."
  namespace           = "Bellows"
  metric_name         = "lasting"
  dimensions          = { deployment = var.name, condition = each.key }
  statistic           = "Sum"
  period              = 60
  datapoints_to_alarm = 1
  evaluation_periods  = 5
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_topic_arns
  ok_actions          = var.alarm_topic_arns
  tags                = var.tags
}

resource "aws_cloudwatch_metric_alarm" "dead_letters" {
  alarm_name          = "${var.name}-dead-letters"
  alarm_description   = "Bellows: an event failed on every retry. Read it in the queue ${aws_sqs_queue.dead_letters.name}, then purge the queue to clear this alarm."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = aws_sqs_queue.dead_letters.name }
  statistic           = "Maximum"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = "GreaterThanOrEqualToThreshold"
  threshold           = 1
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_topic_arns
  ok_actions          = var.alarm_topic_arns
  tags                = var.tags
}

resource "terraform_data" "created" {
  input = timestamp()

  lifecycle {
    ignore_changes = [input]
  }
}

locals {
  # Terraform has no function for seconds since 1970. This formula for the days holds until 2099.
  created      = zipmap(["y", "m", "d", "hour", "minute"], [for part in split(" ", formatdate("YYYY M D h m", terraform_data.created.output)) : tonumber(part)])
  created_days = 367 * local.created.y - floor(7 * (local.created.y + floor((local.created.m + 9) / 12)) / 4) + floor(275 * local.created.m / 9) + local.created.d - 719574
  watch_from   = 60 * (1440 * local.created_days + 60 * local.created.hour + local.created.minute + 10)
}

# A new alarm judges the minutes before it existed too, so those and the next ten count as having had a tick.
resource "aws_cloudwatch_metric_alarm" "heartbeat" {
  alarm_name          = "${var.name}-heartbeat"
  alarm_description   = "Bellows: no tick has completed, so clusters are not being scaled. See the log group ${aws_cloudwatch_log_group.this.name}."
  datapoints_to_alarm = 5
  evaluation_periods  = 5
  comparison_operator = "LessThanThreshold"
  threshold           = 1
  treat_missing_data  = "breaching"
  alarm_actions       = var.alarm_topic_arns
  ok_actions          = var.alarm_topic_arns
  tags                = var.tags

  metric_query {
    id          = "alive"
    expression  = "IF(EPOCH(FILL(ticks, 0)) < ${local.watch_from}, 1, FILL(ticks, 0))"
    return_data = true
  }

  metric_query {
    id = "ticks"

    metric {
      namespace   = "Bellows"
      metric_name = "heartbeat"
      dimensions  = { deployment = var.name }
      stat        = "Sum"
      period      = 60
    }
  }
}

moved {
  from = aws_cloudwatch_metric_alarm.health["heartbeat"]
  to   = aws_cloudwatch_metric_alarm.heartbeat
}

# The heartbeat shows that a tick queued its visits, and this that they are being made.
resource "aws_cloudwatch_metric_alarm" "visits" {
  alarm_name          = "${var.name}-visits"
  alarm_description   = "Bellows: the ticks' visits are not being finished, so clusters are not being scaled. Check the queue's trigger, and the function's timeouts and throttles."
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateAgeOfOldestMessage"
  dimensions          = { QueueName = aws_sqs_queue.visits.name }
  statistic           = "Maximum"
  period              = 60
  datapoints_to_alarm = 5
  evaluation_periods  = 7
  comparison_operator = "GreaterThanOrEqualToThreshold"
  # Visits expire, so a queue that no one reads always holds one within a tick of that age, and none older.
  threshold          = aws_sqs_queue.visits.message_retention_seconds - 60
  treat_missing_data = "notBreaching"
  alarm_actions      = var.alarm_topic_arns
  ok_actions         = var.alarm_topic_arns
  tags               = var.tags
}

resource "aws_cloudwatch_dashboard" "this" {
  dashboard_name = "${var.name}-${local.region}"

  dashboard_body = jsonencode({
    widgets = [for title, expression in local.charts : {
      type       = "metric"
      width      = 12
      height     = 6
      properties = { title = title, region = local.region, metrics = [[{ id = "series", expression = expression }]] }
    }]
  })
}
