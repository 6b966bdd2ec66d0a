//! The parts that we read of the answers of Elastic Load Balancing, version 2015-12-01.

use serde::Deserialize;

/// `<DescribeXResponse><DescribeXResult>`, around one page of one list.
#[derive(Deserialize)]
pub struct Response<T> {
    #[serde(
        rename = "DescribeLoadBalancersResult",
        alias = "DescribeTargetGroupsResult",
        alias = "DescribeTagsResult",
        alias = "DescribeListenersResult",
        alias = "DescribeRulesResult",
        alias = "DescribeTargetHealthResult"
    )]
    pub page: Page<T>,
}

#[derive(Deserialize)]
pub struct Page<T> {
    #[serde(
        rename = "LoadBalancers",
        alias = "TargetGroups",
        alias = "TagDescriptions",
        alias = "Listeners",
        alias = "Rules",
        alias = "TargetHealthDescriptions",
        default = "List::default"
    )]
    pub items: List<T>,
    #[serde(rename = "NextMarker", default)]
    pub next_marker: String,
}

#[derive(Deserialize)]
pub struct List<T> {
    #[serde(default = "Vec::new")]
    pub member: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { member: Vec::new() }
    }
}

macro_rules! shapes {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "PascalCase", default)]
        pub struct $name {
            $($(#[$meta])* pub $field: $type),*
        }
    )*};
}

shapes! {
    LoadBalancer { load_balancer_arn: String, load_balancer_name: String, #[serde(rename = "DNSName")] dns_name: String }
    TargetGroup { target_group_arn: String, target_group_name: String }
    TagDescription { resource_arn: String, tags: List<Tag> }
    Tag { key: String, value: String }
    Listener { listener_arn: String }
    Rule { actions: List<Action> }
    Action { forward_config: ForwardConfig }
    ForwardConfig { target_groups: List<WeightedGroup> }
    WeightedGroup { target_group_arn: String, weight: i32 }
    TargetHealthDescription { target: Target, target_health: TargetHealth }
    Target { id: String, port: i64 }
    TargetHealth { state: String }
}
