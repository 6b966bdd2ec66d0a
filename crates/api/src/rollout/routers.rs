//! The settings of each router.

use crate::meta::Labels;
use crate::wire::records;

records! {
    pub struct IstioTrafficRouting {
        /// The VirtualService to weight. Set this or virtualServices.
        pub virtual_service: Option<IstioVirtualService>,
        /// Splits by the subsets of one host, in place of a canary and a stable Service.
        pub destination_rule: Option<IstioDestinationRule>,
        /// Several VirtualServices to weight alike.
        pub virtual_services: Vec<IstioVirtualService>,
    }

    pub struct IstioVirtualService {
        /// Its name, or name.namespace for one in another namespace.
        pub name: String [required],
        /// The names of the HTTP routes to weight. Not needed if there is only one.
        pub routes: Vec<String>,
        /// The TLS routes to weight. Not needed if there is only one.
        pub tls_routes: Vec<TlsRoute>,
        /// The TCP routes to weight. Not needed if there is only one.
        pub tcp_routes: Vec<TcpRoute>,
    }

    pub struct TlsRoute {
        /// The port that the route matches.
        pub port: i64,
        /// All the SNI hosts that the route matches.
        pub sni_hosts: Vec<String>,
    }

    pub struct TcpRoute {
        /// The port that the route matches.
        pub port: i64,
    }

    pub struct IstioDestinationRule {
        /// The DestinationRule's name.
        pub name: String [required],
        /// The subset that is made to select the canary's pods.
        pub canary_subset_name: String [required],
        /// The subset that is made to select the stable pods.
        pub stable_subset_name: String [required],
        /// Other subsets that the routes send traffic to. They keep their weights.
        pub additional_subset_names: Vec<String>,
    }

    pub struct NginxTrafficRouting {
        /// The prefix of the ingress controller's annotations. Default: nginx.ingress.kubernetes.io.
        pub annotation_prefix: String,
        /// The Ingress that leads to the stable Service. Set this or stableIngresses.
        pub stable_ingress: String,
        /// Annotations for the canary Ingress, such as canary-by-header. Each key gets the prefix.
        pub additional_ingress_annotations: Labels,
        /// Several Ingresses that lead to the stable Service. Each gets a canary Ingress.
        pub stable_ingresses: Vec<String>,
        /// Annotations for the canary Ingress, with their keys as written.
        pub canary_ingress_annotations: Labels,
    }

    pub struct AlbTrafficRouting {
        /// The Ingress to annotate. Set this or ingresses.
        pub ingress: String,
        /// The port of the Services that traffic is forwarded to.
        pub service_port: i32 [required],
        /// The backend name that the Ingress rules use. Default: the stable Service.
        pub root_service: String,
        /// The prefix of the load balancer controller's annotations. Default: alb.ingress.kubernetes.io.
        pub annotation_prefix: String,
        /// Keeps each client on one version.
        pub stickiness_config: Option<StickinessConfig>,
        /// Several Ingresses to annotate alike.
        pub ingresses: Vec<String>,
    }

    pub struct StickinessConfig {
        /// Whether clients stick to a target group.
        pub enabled: bool [required],
        /// How long they stick, from 1 to 604800.
        pub duration_seconds: i64 [required],
    }

    pub struct SmiTrafficRouting {
        /// The Service that clients call. Default: the stable Service.
        pub root_service: String,
        /// The name of the TrafficSplit to create. Default: the Rollout's name.
        pub traffic_split_name: String,
    }

    pub struct AmbassadorTrafficRouting {
        /// The Mappings that lead to the stable Service. Each gets a canary Mapping.
        pub mappings: Vec<String> [required],
    }

    pub struct AppMeshTrafficRouting {
        /// The VirtualService whose VirtualRouter is weighted.
        pub virtual_service: Option<AppMeshVirtualService>,
        /// The two VirtualNodes that traffic is split between.
        pub virtual_node_group: Option<AppMeshVirtualNodeGroup>,
    }

    pub struct AppMeshVirtualService {
        /// The VirtualService's name.
        pub name: String [required],
        /// The routes to weight. Default: all.
        pub routes: Vec<String>,
    }

    pub struct AppMeshVirtualNodeGroup {
        /// The VirtualNode that is made to select the canary's pods.
        pub canary_virtual_node_ref: Option<AppMeshVirtualNodeReference> [required],
        /// The VirtualNode that is made to select the stable pods.
        pub stable_virtual_node_ref: Option<AppMeshVirtualNodeReference> [required],
    }

    pub struct AppMeshVirtualNodeReference {
        /// The VirtualNode's name.
        pub name: String [required],
    }

    pub struct TraefikTrafficRouting {
        /// The TraefikService that lists the stable and the canary Service.
        pub weighted_traefik_service_name: String [required],
    }

    pub struct ApisixTrafficRouting {
        /// The ApisixRoute to weight.
        pub route: Option<ApisixRoute>,
    }

    pub struct ApisixRoute {
        /// The ApisixRoute's name.
        pub name: String [required],
        /// The names of the HTTP rules to weight. Not needed if there is only one.
        pub rules: Vec<String>,
    }
}
