locals {
  cluster_regions = length(var.cluster_regions) > 0 ? var.cluster_regions : toset([var.region])
  other_projects  = setsubtract(var.cluster_projects, [var.project])
  projects        = concat([var.project], sort(local.other_projects))

  ticks = { for pair in setproduct(local.projects, local.cluster_regions) : (pair[0] == var.project ? pair[1] : "${pair[0]}-${pair[1]}") => { project = pair[0], region = pair[1] } }

  all_secrets = {
    BELLOWS_WEBHOOK_URL    = var.webhook_secret
    BELLOWS_TRINO_PASSWORD = var.trino.password_secret
  }
  secrets = { for setting, secret in local.all_secrets : setting => secret if secret != "" }

  shared_settings = {
    BELLOWS_MODE        = var.mode
    BELLOWS_POLICIES    = "gs://${google_storage_bucket.this["policies"].name}"
    BELLOWS_STATE       = "gs://${google_storage_bucket.this["state"].name}"
    BELLOWS_GCP_PROJECT = join(",", local.projects)
    BELLOWS_GCP_REGIONS = join(",", local.cluster_regions)
  }

  entry_points = {
    events = "io.bellows.gcp.PubSubFunction"
    manual = "io.bellows.gcp.ManualFunction"
  }
}

resource "google_cloudfunctions2_function" "this" {
  for_each = local.entry_points

  project  = var.project
  location = var.region
  name     = "${var.name}-${each.key}"
  labels   = var.labels

  build_config {
    runtime     = "java21"
    entry_point = each.value

    service_account = var.build_service_account == null ? null : "projects/${var.project}/serviceAccounts/${var.build_service_account}"

    source {
      storage_source {
        bucket = google_storage_bucket_object.source.bucket
        object = google_storage_bucket_object.source.name
      }
    }
  }

  service_config {
    service_account_email = google_service_account.this.email
    available_memory      = "${var.memory_mb}Mi"
    max_instance_count    = 10
    ingress_settings      = each.key == "events" ? "ALLOW_INTERNAL_ONLY" : var.manual_ingress
    vpc_connector         = var.vpc_connector

    # Must stay below the five minutes for which a saved intent is leased.
    timeout_seconds = 120

    environment_variables = merge(local.shared_settings, {
      BELLOWS_YARN_URL  = join(",", var.yarn_urls)
      BELLOWS_CA_BUNDLE = var.ca_bundle

      BELLOWS_TRINO_URL        = var.trino.url
      BELLOWS_TRINO_WORKER_URL = var.trino.worker_url
      BELLOWS_TRINO_USER       = var.trino.user

      # Setting this switches off the launcher's own choice of heap, so the options include one.
      JAVA_TOOL_OPTIONS = trimspace(file("${path.module}/../../jvm-options"))
    })

    dynamic "secret_environment_variables" {
      for_each = local.secrets
      content {
        key        = secret_environment_variables.key
        project_id = var.project
        secret     = secret_environment_variables.value
        version    = "latest"
      }
    }

    direct_vpc_egress = var.direct_vpc == null ? null : "VPC_EGRESS_PRIVATE_RANGES_ONLY"

    dynamic "direct_vpc_network_interface" {
      for_each = var.direct_vpc[*]
      content {
        network    = direct_vpc_network_interface.value.network
        subnetwork = direct_vpc_network_interface.value.subnetwork
        tags       = direct_vpc_network_interface.value.tags
      }
    }
  }

  dynamic "event_trigger" {
    for_each = each.key == "events" ? [true] : []
    content {
      event_type            = "google.cloud.pubsub.topic.v1.messagePublished"
      pubsub_topic          = google_pubsub_topic.events.id
      trigger_region        = var.region
      service_account_email = google_service_account.this.email
      retry_policy          = "RETRY_POLICY_RETRY"
    }
  }

  depends_on = [google_secret_manager_secret_iam_member.this]
}

resource "google_storage_bucket" "this" {
  for_each = toset(["source", "policies", "state"])

  project                     = var.project
  name                        = "${var.project}-${var.name}-${each.key}"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = each.key != "source"
  labels                      = var.labels

  versioning {
    enabled = each.key == "policies"
  }

  # State is overwritten every minute, and each old generation would be kept and billed for a week.
  soft_delete_policy {
    retention_duration_seconds = 0
  }

  # A live cluster's state is rewritten at least daily, so only that of deleted clusters grows this old.
  dynamic "lifecycle_rule" {
    for_each = each.key == "state" ? [30] : []
    content {
      action {
        type = "Delete"
      }
      condition {
        age = lifecycle_rule.value
      }
    }
  }
}

resource "google_storage_bucket_object" "source" {
  bucket = google_storage_bucket.this["source"].name
  name   = "${filesha256(var.zip_path)}.zip"
  source = var.zip_path
}

# The reader goes by content, so a JSON policy may have this ending too. It is the first that Bellows looks for.
resource "google_storage_bucket_object" "policy" {
  for_each = var.policies

  bucket  = google_storage_bucket.this["policies"].name
  name    = "${each.key}.yaml"
  content = each.value
}

resource "google_pubsub_topic" "events" {
  project = var.project
  name    = var.name
  labels  = var.labels
}

resource "google_cloud_scheduler_job" "tick" {
  for_each = local.ticks

  project  = var.project
  region   = var.region
  name     = "${var.name}-tick-${each.key}"
  schedule = "* * * * *"

  pubsub_target {
    topic_name = google_pubsub_topic.events.id
    data       = base64encode(jsonencode({ tick = each.value }))
  }
}

resource "google_monitoring_notification_channel" "events" {
  project      = var.project
  display_name = "Wake ${var.name}"
  type         = "pubsub"
  labels       = { topic = google_pubsub_topic.events.id }
}
