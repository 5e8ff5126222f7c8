output "topic" {
  description = "The topic for metric messages."
  value       = google_pubsub_topic.events.id
}

output "notification_channel" {
  description = "The channel through which a cluster's alerts wake Bellows."
  value       = google_monitoring_notification_channel.events.id
}

output "manual_url" {
  description = "The address of the manual function."
  value       = google_cloudfunctions2_function.this["manual"].url
}

output "service_account" {
  description = "The identity of both functions."
  value       = google_service_account.this.email
}

output "cli_settings" {
  description = "The environment that points the bellows command at this deployment."
  value       = local.shared_settings
}

output "cli_config" {
  description = "This deployment for the bellows command. Save it as a file in ~/.config/bellows."
  value = yamlencode({ deployments = [{
    name     = "${var.name}-${var.project}"
    cloud    = "dataproc"
    project  = local.projects
    regions  = local.cluster_regions
    state    = local.shared_settings.BELLOWS_STATE
    policies = local.shared_settings.BELLOWS_POLICIES
    mode     = var.mode
  }] })
}
