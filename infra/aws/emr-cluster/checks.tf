# Everything that Terraform or the provider would otherwise change or drop without a word.

locals {
  groups = merge(
    { for group in var.master_instance_group[*] : "master_instance_group" => group },
    { for group in var.core_instance_group[*] : "core_instance_group" => group },
    { for name, group in var.task_instance_groups : "task_instance_groups.${name}" => group },
  )
  fleets = merge(
    { for fleet in var.master_instance_fleet[*] : "master_instance_fleet" => fleet },
    { for fleet in var.core_instance_fleet[*] : "core_instance_fleet" => fleet },
    { for fleet in var.task_instance_fleet[*] : "task_instance_fleet" => fleet },
  )
  types = merge([
    for path, fleet in local.fleets : { for index, type in try(concat(fleet.instance_type_configs, []), []) : "${path}.instance_type_configs[${index}]" => type }
  ]...)
  ebs_lists = { for path, owner in merge(local.groups, local.types) : "${path}.ebs_config" => owner.ebs_config if can(owner.ebs_config) }
  volumes = merge([
    for path, list in local.ebs_lists : { for index, volume in try(concat(list, []), []) : "${path}[${index}]" => volume }
  ]...)
  launches = { for path, fleet in local.fleets : "${path}.launch_specifications" => fleet.launch_specifications if try(fleet.launch_specifications, null) != null }

  # Each object that the caller wrote, with the keys that it may have.
  objects = flatten([
    [for path, group in local.groups : { path = path, keys = try(keys(group), []), allowed = concat(
      ["name", "instance_type", "instance_count", "bid_price", "ebs_config"],
      startswith(path, "master") ? [] : ["autoscaling_policy"],
      startswith(path, "task") ? ["ebs_optimized", "configurations_json"] : [],
    ) }],
    [for path, fleet in local.fleets : { path = path, keys = try(keys(fleet), []), allowed = ["name", "target_on_demand_capacity", "target_spot_capacity", "instance_type_configs", "launch_specifications"] }],
    [for path, type in local.types : { path = path, keys = try(keys(type), []), allowed = ["instance_type", "weighted_capacity", "bid_price", "bid_price_as_percentage_of_on_demand_price", "configurations", "ebs_config"] }],
    [for path, volume in local.volumes : { path = path, keys = try(keys(volume), []), allowed = ["size", "type", "iops", "throughput", "volumes_per_instance"] }],
    [for path, launch in local.launches : { path = path, keys = try(keys(launch), []), allowed = ["on_demand_specification", "spot_specification"] }],
    [for path, launch in local.launches : [for spec in try(launch.on_demand_specification[*], []) : { path = "${path}.on_demand_specification", keys = try(keys(spec), []), allowed = ["allocation_strategy"] }]],
    [for path, launch in local.launches : [for spec in try(launch.spot_specification[*], []) : { path = "${path}.spot_specification", keys = try(keys(spec), []), allowed = ["allocation_strategy", "block_duration_minutes", "timeout_action", "timeout_duration_minutes"] }]],
    [for path, type in local.types : [for index, entry in try(concat(type.configurations, []), []) : { path = "${path}.configurations[${index}]", keys = try(keys(entry), []), allowed = ["classification", "properties"] }]],
  ])
  release         = sum([for index, part in regex("^emr-(?:[a-z]+-)*([0-9]+)\\.([0-9]*)", var.release_label) : try(tonumber(part), 0) * [1000, 1][index]])
  natively_scaled = [for path, group in local.groups : path if try(group.autoscaling_policy, null) != null]

  problems = flatten([
    [for object in local.objects : [
      for key in setsubtract(object.keys, object.allowed) : "${object.path} has the unknown key \"${key}\". Its keys are ${join(", ", object.allowed)}."
    ]],
    [for path, owner in merge(local.groups, local.types) : "${path} needs an instance_type." if !can(owner.instance_type)],
    [for path, fleet in local.fleets : "${path}.instance_type_configs must be a list with at least one entry." if try(length(concat(fleet.instance_type_configs, [])), 0) == 0],
    [for path, launch in local.launches : "${path} must be one object, not a list." if !can(keys(launch))],

    [for path, list in local.ebs_lists : "${path} must be a list. Put brackets around a single volume: [{ ... }]." if !can(concat(list, []))],
    [for path, volume in local.volumes : "${path} needs a type, and a size above zero." if !try(volume.size > 0 && volume.type != null, false)],
    [for path, list in local.ebs_lists : "${path} repeats a volume, and the provider would keep only one. Use volumes_per_instance." if try(
      length(distinct([for volume in concat(list, []) : [for key, usual in { size = 0, type = "", iops = 0, throughput = 0, volumes_per_instance = 1 } : tostring(try(coalesce(volume[key], usual), usual))]])) < length(list), false
    )],
    [for path, list in local.ebs_lists : "${path} has several entries, and for a fleet the provider then sends none. Use one, with volumes_per_instance." if strcontains(path, "instance_type_configs") && try(length(concat(list, [])) > 1, false)],
    [for path, volume in local.volumes : "${path} sets throughput, which the provider cannot send for fleets or task groups. Remove it." if try(volume.throughput, null) != null && !can(regex("^(master|core)_instance_group", path))],

    [for path, type in local.types : "${path} has both forms of bid. Keep one." if try(type.bid_price != null && type.bid_price_as_percentage_of_on_demand_price != null, false)],
    [for path, fleet in local.fleets : "${path} lists an instance type twice, and the provider may keep only one." if try(length(distinct(fleet.instance_type_configs[*].instance_type)) < length(fleet.instance_type_configs), false)],

    var.drain_waits_for == "shuffle" && local.release < 7004 ? ["A drain waits for Spark's shuffle data only from EMR 7.4. Set drain_waits_for to applications."] : [],
    var.drain_waits_for == "applications" && local.release < 6008 ? ["Releases before EMR 6.8 have no setting for drain_waits_for. Remove it."] : [],
    length(local.groups) > 0 && length(local.fleets) > 0 ? ["A cluster has instance groups or instance fleets, never both."] : [],
    var.master_instance_group == null && var.master_instance_fleet == null ? ["A cluster needs a master_instance_group or a master_instance_fleet."] : [],
    [for path in local.natively_scaled : "${path} has an autoscaling_policy, so Bellows would only observe the cluster. Remove it, or bellows_policy, or set bellows_mode to shadow." if var.bellows_policy != null && var.bellows_mode != "shadow"],
    [for path in local.natively_scaled : "${path} has an autoscaling_policy, which needs an autoscaling_role." if var.autoscaling_role == null],
    var.configurations != null && var.configurations_json != null ? ["Give configurations or configurations_json, not both."] : [],
    !local.inline_configurations && length(local.yarn_site) > 0 ? ["The module cannot add its YARN settings to a path or URL. Use configurations_json, or set yarn_decommission_timeout to null and put them in your file."] : [],
  ])
}
