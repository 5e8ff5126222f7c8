# What makes the cluster ready for Bellows: tags, YARN settings and alarms.

locals {
  bellows_tags = { for key, value in { bellows-policy = var.bellows_policy, bellows-mode = var.bellows_mode } : key => value if value != null }

  drain_seconds = [for timeout in var.yarn_decommission_timeout[*] : tonumber(regex("^[0-9]+", timeout)) * { s = 1, m = 60, h = 3600, d = 86400 }[substr(timeout, -1, 1)]]
  watcher       = "yarn.resourcemanager.decommissioning-nodes-watcher"

  yarn_site = merge(
    { for seconds in local.drain_seconds : "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs" => tostring(seconds) },
    var.application_masters_on_core ? {
      "yarn.node-labels.enabled"                          = "true"
      "yarn.node-labels.am.default-node-label-expression" = "CORE"
    } : {},
    var.drain_waits_for == "shuffle" ? { "${local.watcher}.wait-for-shuffle-data" = "true" } : {},
    var.drain_waits_for == "applications" ? { "${local.watcher}.wait-for-applications" = "true" } : {},
  )

  # Once Spark stops avoiding a draining node it gives it tasks again, and they die when the drain times out.
  spark_defaults = merge(
    { for seconds in local.drain_seconds : "spark.blacklist.decommissioning.timeout" => "${seconds}s" if var.drain_waits_for != null },
    var.drain_waits_for == "shuffle" ? { "spark.shuffle.service.removeShuffle" = "true" } : {},
  )

  inline_configurations = var.configurations == null || can(jsondecode(var.configurations))
  given                 = try(jsondecode(coalesce(var.configurations_json, var.configurations)), [])

  # EMR takes each classification once, so ours and the caller's become one. Any change here replaces a running cluster,
  # so the caller's spark-defaults stay as they are unless there is something to add to them.
  ours = merge({ yarn-site = local.yarn_site }, { for name in ["spark-defaults"] : name => local.spark_defaults if length(local.spark_defaults) > 0 })
  merged = { for name, properties in local.ours : name => merge(properties, [
    for entry in local.given : try(entry.Properties, entry.properties, {}) if try(entry.Classification, entry.classification, "") == name
  ]...) }
  configurations = concat(
    [for entry in local.given : entry if !contains(keys(local.ours), try(entry.Classification, entry.classification, ""))],
    [for name, properties in local.merged : { Classification = name, Properties = properties } if length(properties) > 0],
  )

  alarms = {
    low-memory         = { metric = "YARNMemoryAvailablePercentage", operator = "LessThanThreshold", threshold = 15 }
    pending-containers = { metric = "ContainerPending", operator = "GreaterThanThreshold", threshold = 0 }
  }
}

# An alarm only says "look now", sooner than the next tick. The policy decides what to do.
resource "aws_cloudwatch_metric_alarm" "wake" {
  for_each = { for name, alarm in local.alarms : name => alarm if var.bellows_policy != null }

  alarm_name          = "bellows-${aws_emr_cluster.this.id}-${each.key}"
  alarm_description   = "Wakes Bellows for ${var.name}."
  namespace           = "AWS/ElasticMapReduce"
  metric_name         = each.value.metric
  dimensions          = { JobFlowId = aws_emr_cluster.this.id }
  statistic           = "Average"
  period              = 300
  evaluation_periods  = 1
  comparison_operator = each.value.operator
  threshold           = each.value.threshold
  treat_missing_data  = "notBreaching"
  alarm_actions       = var.alarm_actions
  tags                = var.tags
}
