data "google_project" "this" {
  project_id = var.project
}

resource "google_service_account" "this" {
  project      = var.project
  account_id   = "${var.name}-scaler"
  display_name = "Bellows"
}

# Dataproc's predefined roles can also delete clusters.
resource "google_project_iam_custom_role" "this" {
  project = var.project
  role_id = "${replace(var.name, "-", "_")}_scaler"
  title   = "Bellows"

  permissions = concat(
    ["dataproc.clusters.get", "dataproc.clusters.list", "dataproc.operations.get", "dataproc.operations.list", "monitoring.timeSeries.list"],
    var.mode != "shadow" ? ["dataproc.clusters.update", "dataproc.operations.cancel"] : [],
    var.component_gateway ? ["dataproc.clusters.use"] : [],
  )
}

resource "google_project_iam_member" "this" {
  project = var.project
  role    = google_project_iam_custom_role.this.id
  member  = google_service_account.this.member
}

# A project's custom role cannot be granted in another, so each further project gets a copy.
resource "google_project_iam_custom_role" "other" {
  for_each = local.other_projects

  project     = each.key
  role_id     = google_project_iam_custom_role.this.role_id
  title       = "Bellows"
  permissions = google_project_iam_custom_role.this.permissions
}

resource "google_project_iam_member" "other" {
  for_each = local.other_projects

  project = each.key
  role    = google_project_iam_custom_role.other[each.key].id
  member  = google_service_account.this.member
}

resource "google_secret_manager_secret_iam_member" "this" {
  for_each = local.secrets

  project   = var.project
  secret_id = each.value
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.this.member
}

resource "google_storage_bucket_iam_member" "this" {
  for_each = { policies = "roles/storage.objectViewer", state = "roles/storage.objectUser" }

  bucket = google_storage_bucket.this[each.key].name
  role   = each.value
  member = google_service_account.this.member
}

# Both functions require authentication: only these members may call them.
resource "google_cloud_run_service_iam_member" "trigger" {
  project  = var.project
  location = var.region
  service  = google_cloudfunctions2_function.this["events"].name
  role     = "roles/run.invoker"
  member   = google_service_account.this.member
}

resource "google_cloud_run_service_iam_member" "manual" {
  for_each = var.invokers

  project  = var.project
  location = var.region
  service  = google_cloudfunctions2_function.this["manual"].name
  role     = "roles/run.invoker"
  member   = each.key
}

resource "google_pubsub_topic_iam_member" "alerts" {
  project = var.project
  topic   = google_pubsub_topic.events.name
  role    = "roles/pubsub.publisher"
  member  = "serviceAccount:service-${data.google_project.this.number}@gcp-sa-monitoring-notification.iam.gserviceaccount.com"

  # Google creates that account with the project's first such channel.
  depends_on = [google_monitoring_notification_channel.events]
}

resource "google_pubsub_topic_iam_member" "publisher" {
  for_each = var.publishers

  project = var.project
  topic   = google_pubsub_topic.events.name
  role    = "roles/pubsub.publisher"
  member  = each.key
}

resource "google_project_iam_member" "operator" {
  for_each = { for pair in setproduct(local.projects, var.operators) : join(" ", pair) => pair }

  project = each.value[0]
  role    = each.value[0] == var.project ? google_project_iam_custom_role.this.id : google_project_iam_custom_role.other[each.value[0]].id
  member  = each.value[1]
}

resource "google_storage_bucket_iam_member" "operator" {
  for_each = { for pair in setproduct(["policies", "state"], var.operators) : join(" ", pair) => pair }

  bucket = google_storage_bucket.this[each.value[0]].name
  role   = google_storage_bucket_iam_member.this[each.value[0]].role
  member = each.value[1]
}
