output "id" {
  description = "The cluster's id."
  value       = aws_emr_cluster.this.id
}

output "arn" {
  description = "The cluster's ARN."
  value       = aws_emr_cluster.this.arn
}

output "cluster_state" {
  description = "The cluster's state when Terraform last read it."
  value       = aws_emr_cluster.this.cluster_state
}

output "master_public_dns" {
  description = "The master's DNS name."
  value       = aws_emr_cluster.this.master_public_dns
}

output "master_instance_group_id" {
  description = "The id of the master group, if there is one."
  value       = one(aws_emr_cluster.this.master_instance_group[*].id)
}

output "core_instance_group_id" {
  description = "The id of the core group, if there is one."
  value       = one(aws_emr_cluster.this.core_instance_group[*].id)
}

output "master_instance_fleet_id" {
  description = "The id of the master fleet, if there is one."
  value       = one(aws_emr_cluster.this.master_instance_fleet[*].id)
}

output "core_instance_fleet_id" {
  description = "The id of the core fleet, if there is one."
  value       = one(aws_emr_cluster.this.core_instance_fleet[*].id)
}

output "task_instance_group_ids" {
  description = "The ids of the task groups, by name."
  value       = { for name, group in aws_emr_instance_group.task : name => group.id }
}

output "task_instance_fleet_id" {
  description = "The id of the task fleet, if there is one."
  value       = one(values(aws_emr_instance_fleet.task)[*].id)
}

output "cluster" {
  description = "The whole aws_emr_cluster resource."
  value       = aws_emr_cluster.this
  sensitive   = true
}

output "open_ports" {
  description = "The ports that bellows_access has opened to the function."
  value       = distinct([for rule in aws_vpc_security_group_ingress_rule.bellows : rule.from_port])
}
