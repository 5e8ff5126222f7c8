locals {
  # Each is cut from the field of the same name in the function's log records.
  metrics = {
    heartbeat = { title = "Ticks", label = "project", gauge = false }
    errors    = { title = "Errors by cause", label = "cause", gauge = false }
    untracked = { title = "Errors that no condition records", label = "cause", gauge = false }
    stuck     = { title = "Stuck resizes", label = "ref", gauge = false }
    atMaximum = { title = "Passes at the maximum", label = "ref", gauge = false }
    wanted    = { title = "Wanted size", label = "ref", gauge = true }
    running   = { title = "Running size", label = "ref", gauge = true }
  }

  series = { for name, metric in google_logging_metric.this : name => "metric.type = \"logging.googleapis.com/user/${metric.name}\" AND resource.type = \"cloud_run_revision\"" }

  # A cluster's own trouble pages as its condition, so only what no condition can record has an alert here.
  alerts = {
    untracked = { above = 3, meaning = "passes keep failing before they can record a condition, with the cause $${metric.label.cause}" }
  }
}

resource "google_logging_metric" "this" {
  for_each = local.metrics

  project          = var.project
  name             = "${var.name}/${each.key}"
  filter           = "resource.type=\"cloud_run_revision\" AND resource.labels.service_name=\"${var.name}-events\" AND jsonPayload.${each.key}${each.value.gauge ? ">=0" : ">0"}"
  value_extractor  = each.value.gauge ? "EXTRACT(jsonPayload.${each.key})" : null
  label_extractors = { for label in each.value.label[*] : label => "EXTRACT(jsonPayload.${label})" }

  metric_descriptor {
    metric_kind = "DELTA"
    value_type  = each.value.gauge ? "DISTRIBUTION" : "INT64"

    dynamic "labels" {
      for_each = each.value.label[*]
      content {
        key = labels.value
      }
    }
  }

  dynamic "bucket_options" {
    for_each = each.value.gauge ? [true] : []
    content {
      exponential_buckets {
        num_finite_buckets = 100
        growth_factor      = 1.1
        scale              = 1
      }
    }
  }
}

# Log-based metrics can be ten minutes late, so a shorter window would cry wolf.
resource "google_monitoring_alert_policy" "heartbeat" {
  for_each = toset(local.projects)

  project               = var.project
  display_name          = "${var.name}: no tick of ${each.key} has completed, so its clusters are not being scaled"
  combiner              = "OR"
  notification_channels = var.notification_channels

  conditions {
    display_name = "No heartbeat for 15 minutes"

    condition_absent {
      filter   = "${local.series.heartbeat} AND metric.label.project = \"${each.key}\""
      duration = "900s"

      # Summed for each project, or each deployment's old revision would count as gone silent.
      aggregations {
        alignment_period     = "60s"
        per_series_aligner   = "ALIGN_SUM"
        cross_series_reducer = "REDUCE_SUM"
      }
    }
  }

  # A log-based counter can also go on reporting zeros.
  conditions {
    display_name = "Zero heartbeats in 15 minutes"

    condition_threshold {
      filter          = "${local.series.heartbeat} AND metric.label.project = \"${each.key}\""
      comparison      = "COMPARISON_LT"
      threshold_value = 1
      duration        = "0s"

      aggregations {
        alignment_period     = "900s"
        per_series_aligner   = "ALIGN_SUM"
        cross_series_reducer = "REDUCE_SUM"
      }
    }
  }
}

resource "google_monitoring_alert_policy" "trouble" {
  for_each = local.alerts

  project               = var.project
  display_name          = "${var.name}: ${lower(local.metrics[each.key].title)}"
  combiner              = "OR"
  notification_channels = var.notification_channels

  documentation {
    content = "Bellows: ${each.value.meaning}. See the log of ${var.name}-events."
  }

  conditions {
    display_name = "More than ${each.value.above} in five minutes"

    condition_threshold {
      filter          = local.series[each.key]
      comparison      = "COMPARISON_GT"
      threshold_value = each.value.above
      duration        = "0s"

      aggregations {
        alignment_period     = "300s"
        per_series_aligner   = "ALIGN_SUM"
        cross_series_reducer = "REDUCE_SUM"
        group_by_fields      = ["metric.label.${local.metrics[each.key].label}"]
      }
    }
  }
}

resource "google_logging_metric" "lasting" {
  project          = var.project
  name             = "${var.name}/lasting"
  filter           = "resource.type=\"cloud_run_revision\" AND resource.labels.service_name=\"${var.name}-events\" AND jsonPayload.lasting>0"
  label_extractors = { ref = "EXTRACT(jsonPayload.ref)", condition = "EXTRACT(jsonPayload.condition)" }

  metric_descriptor {
    metric_kind = "DELTA"
    value_type  = "INT64"

    labels {
      key = "ref"
    }

    labels {
      key = "condition"
    }
  }
}

# Each cluster gets an incident of its own, which closes when the function stops counting the condition.
resource "google_monitoring_alert_policy" "condition" {
  for_each = var.paging_conditions

  project               = var.project
  display_name          = "${var.name}: a cluster has the condition ${each.key}"
  combiner              = "OR"
  notification_channels = var.notification_channels

  documentation {
    content = "Bellows: $${metric.label.ref} has the condition ${each.key}. Run `bellows status $${metric.label.ref}`."
  }

  conditions {
    display_name = "The condition has lasted"

    condition_threshold {
      filter                  = "metric.type = \"logging.googleapis.com/user/${google_logging_metric.lasting.name}\" AND resource.type = \"cloud_run_revision\" AND metric.label.condition = \"${each.key}\""
      comparison              = "COMPARISON_GT"
      threshold_value         = 0
      duration                = "60s"
      evaluation_missing_data = "EVALUATION_MISSING_DATA_INACTIVE"

      aggregations {
        alignment_period     = "600s"
        per_series_aligner   = "ALIGN_SUM"
        cross_series_reducer = "REDUCE_SUM"
        group_by_fields      = ["metric.label.ref"]
      }
    }
  }

  alert_strategy {
    auto_close           = "1800s"
    notification_prompts = ["OPENED", "CLOSED"]
  }
}

resource "google_monitoring_dashboard" "this" {
  project = var.project

  dashboard_json = jsonencode({
    displayName = var.name
    gridLayout = {
      columns = "2"
      widgets = [for name, metric in local.metrics : {
        title = metric.title
        xyChart = { dataSets = [{
          plotType   = "LINE"
          targetAxis = "Y1"
          timeSeriesQuery = { timeSeriesFilter = {
            filter = local.series[name]
            aggregation = {
              alignmentPeriod    = "60s"
              perSeriesAligner   = "ALIGN_DELTA"
              crossSeriesReducer = metric.gauge ? "REDUCE_MEAN" : "REDUCE_SUM"
              groupByFields      = [for label in metric.label[*] : "metric.label.${label}"]
            }
          } }
        }] }
      }]
    }
  })
}
