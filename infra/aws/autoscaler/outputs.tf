output "function_arn" {
  description = "The function's alias: what to invoke, and what to name as an alarm's action."
  value       = aws_lambda_alias.current.arn
}

output "log_group" {
  description = "Where decisions are logged."
  value       = aws_cloudwatch_log_group.this.name
}

output "dead_letter_queue_url" {
  description = "Where events go that failed every retry."
  value       = aws_sqs_queue.dead_letters.url
}

output "cli_settings" {
  description = "The environment that points the bellows command at this deployment."
  value       = local.shared_settings
}

output "cli_config" {
  description = "This deployment for the bellows command. Save it as a file in ~/.config/bellows."
  value = yamlencode({ deployments = [{
    name     = "${var.name}-${local.account}-${local.region}"
    cloud    = "emr"
    profile  = var.cli_profile
    region   = local.region
    state    = local.shared_settings.BELLOWS_STATE
    policies = local.shared_settings.BELLOWS_POLICIES
    mode     = var.mode
  }] })
}
