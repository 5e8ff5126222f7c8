locals {
  # Google sets these on the clusters that it scales itself, so that work survives the loss of a node.
  retry_properties = {
    "yarn:yarn.resourcemanager.am.max-attempts" = "10"
    "mapred:mapreduce.map.maxattempts"          = "10"
    "mapred:mapreduce.reduce.maxattempts"       = "10"
    "spark:spark.task.maxFailures"              = "10"
    "spark:spark.stage.maxConsecutiveAttempts"  = "10"

    "spark:spark.yarn.am.attemptFailuresValidityInterval" = "1h"
    "spark:spark.yarn.executor.failuresValidityInterval"  = "1h"
  }

  bellows_labels = { for key, value in { bellows-policy = var.bellows_policy, bellows-mode = var.bellows_mode } : key => value if value != null }
  drain_seconds  = tonumber(regex("^[0-9]+", var.graceful_decommission_timeout)) * { s = 1, m = 60, h = 3600, d = 86400 }[substr(var.graceful_decommission_timeout, -1, 1)]
}

resource "google_dataproc_cluster" "this" {
  project = var.project
  region  = var.region
  name    = var.name
  labels  = merge(var.labels, local.bellows_labels)

  # The API takes seconds only, and its default of zero removes nodes by force.
  graceful_decommission_timeout = "${local.drain_seconds}s"

  cluster_config {
    staging_bucket = var.staging_bucket

    master_config {
      num_instances = var.master_config.num_instances
      machine_type  = var.master_config.machine_type

      disk_config {
        boot_disk_type    = var.master_config.boot_disk_type
        boot_disk_size_gb = var.master_config.boot_disk_size_gb
        num_local_ssds    = var.master_config.num_local_ssds
      }
    }

    worker_config {
      num_instances = var.worker_config.num_instances
      machine_type  = var.worker_config.machine_type

      disk_config {
        boot_disk_type    = var.worker_config.boot_disk_type
        boot_disk_size_gb = var.worker_config.boot_disk_size_gb
        num_local_ssds    = var.worker_config.num_local_ssds
      }
    }

    preemptible_worker_config {
      num_instances  = var.secondary_worker_config.num_instances
      preemptibility = var.secondary_worker_config.preemptibility

      disk_config {
        boot_disk_type    = var.secondary_worker_config.boot_disk_type
        boot_disk_size_gb = var.secondary_worker_config.boot_disk_size_gb
        num_local_ssds    = var.secondary_worker_config.num_local_ssds
      }
    }

    software_config {
      image_version       = var.image_version
      optional_components = var.optional_components
      override_properties = merge(local.retry_properties, var.properties)
    }

    dynamic "endpoint_config" {
      for_each = var.component_gateway ? [true] : []
      content {
        enable_http_port_access = true
      }
    }

    dynamic "initialization_action" {
      for_each = var.initialization_action
      content {
        script      = initialization_action.value.script
        timeout_sec = initialization_action.value.timeout_sec
      }
    }

    dynamic "lifecycle_config" {
      for_each = var.idle_delete_ttl[*]
      content {
        idle_delete_ttl = lifecycle_config.value
      }
    }

    dynamic "autoscaling_config" {
      for_each = var.autoscaling_policy_uri[*]
      content {
        policy_uri = autoscaling_config.value
      }
    }

    gce_cluster_config {
      zone                   = var.gce_cluster_config.zone
      network                = var.gce_cluster_config.network
      subnetwork             = var.gce_cluster_config.subnetwork
      service_account        = var.gce_cluster_config.service_account
      service_account_scopes = ["cloud-platform"]
      internal_ip_only       = var.gce_cluster_config.internal_ip_only
      tags                   = var.gce_cluster_config.tags
      metadata               = var.gce_cluster_config.metadata
    }
  }

  lifecycle {
    # A change of its addresses or properties replaces a cluster, and one that an earlier release of this module made may differ in these.
    ignore_changes = [
      cluster_config[0].preemptible_worker_config[0].num_instances,
      cluster_config[0].gce_cluster_config[0].internal_ip_only,
      cluster_config[0].software_config[0].override_properties["spark:spark.yarn.am.attemptFailuresValidityInterval"],
      cluster_config[0].software_config[0].override_properties["spark:spark.yarn.executor.failuresValidityInterval"],
    ]
  }
}

# The alert only says "look now", sooner than the next tick. It has no aggregation, which would drop the cluster's labels.
resource "google_monitoring_alert_policy" "backlog" {
  count = var.bellows_policy == null ? 0 : 1

  project               = var.project
  display_name          = "Wake Bellows for ${var.name}"
  combiner              = "OR"
  notification_channels = var.notification_channels

  conditions {
    display_name = "Containers are waiting for memory"

    condition_threshold {
      filter = join(" AND ", [
        "metric.type = \"dataproc.googleapis.com/cluster/yarn/pending_memory_size\"",
        "resource.type = \"cloud_dataproc_cluster\"",
        "resource.labels.region = ${jsonencode(var.region)}",
        "resource.labels.cluster_name = ${jsonencode(google_dataproc_cluster.this.name)}",
      ])
      comparison      = "COMPARISON_GT"
      threshold_value = 0
      duration        = "0s"
    }
  }
}
