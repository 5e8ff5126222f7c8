variable "project" {
  description = "The project for everything."
  type        = string
}

variable "region" {
  description = "The region for everything."
  type        = string
  default     = "us-central1"
}

variable "mode" {
  description = "shadow, until you have watched its decisions; then live."
  type        = string
  default     = "shadow"
}

variable "notification_channels" {
  description = "Monitoring channels that hear when Bellows is silent or failing. Live mode needs one."
  type        = list(string)
  default     = []
}

variable "zip_path" {
  description = "The built function."
  type        = string
  default     = "../../../functions/gcp/target/bellows-gcp.zip"
}

module "bellows" {
  source = "../../gcp/autoscaler"

  project               = var.project
  region                = var.region
  zip_path              = var.zip_path
  mode                  = var.mode
  notification_channels = var.notification_channels
  component_gateway     = true
  policies              = { etl = file("${path.module}/../../../examples/demand.yaml") }
}

module "cluster" {
  source = "../../gcp/dataproc-cluster"

  project       = var.project
  region        = var.region
  name          = "etl"
  worker_config = { num_instances = 2, machine_type = "n2-standard-8", boot_disk_size_gb = 500 }

  # Bellows reads YARN and Spark through this. The nodes have no public address, so the subnet needs Private Google Access.
  component_gateway = true

  bellows_policy        = "etl"
  notification_channels = [module.bellows.notification_channel]
}

output "cluster" {
  description = "The cluster as the bellows command names it."
  value       = module.cluster.ref
}

output "cli_settings" {
  description = "The environment for the bellows command."
  value       = module.bellows.cli_settings
}

output "cli_config" {
  description = "Save this in ~/.config/bellows, and the bellows command finds the deployment."
  value       = module.bellows.cli_config
}
