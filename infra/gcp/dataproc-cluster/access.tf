# Lets the functions reach the cluster's own services.
resource "google_compute_firewall" "bellows" {
  count = var.bellows_access == null ? 0 : 1

  project       = var.project
  name          = "${var.name}-bellows"
  network       = var.bellows_access.network
  source_ranges = var.bellows_access.source_ranges
  target_tags   = var.gce_cluster_config.tags

  allow {
    protocol = "tcp"
    ports    = concat([8088], var.bellows_access.trino_port[*])
  }
}
