# Lets the function reach the cluster's own services: YARN, Spark through YARN's proxy, and Trino.
locals {
  master_ports = merge(
    { yarn = 8088, yarn-proxy = 20888 },
    # A security configuration may put YARN on TLS.
    var.security_configuration == null ? {} : { yarn-tls = 8090 },
    { for port in try(var.bellows_access.trino_port[*], []) : "trino" => port },
  )
  master_group = try(coalesce(var.bellows_access.master_security_group), aws_emr_cluster.this.ec2_attributes[0].emr_managed_master_security_group)
  openings = var.bellows_access == null ? {} : merge(
    { for name, port in local.master_ports : name => { port = port, group = local.master_group } },
    { for port in var.bellows_access.trino_port[*] : "trino-workers" => { port = port, group = var.bellows_access.worker_security_group } },
  )
}

resource "aws_vpc_security_group_ingress_rule" "bellows" {
  for_each = local.openings

  description                  = "Bellows reads ${each.key}"
  security_group_id            = each.value.group
  referenced_security_group_id = var.bellows_access.function_security_group
  ip_protocol                  = "tcp"
  from_port                    = each.value.port
  to_port                      = each.value.port
  tags                         = var.tags
}
