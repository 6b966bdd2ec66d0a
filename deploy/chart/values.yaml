# Of the Deployment, its container and the ServiceAccount, and the start of the other names. This is Argo Rollouts'
# name, which monitoring and workload identities refer to. Choose another to run beside it, or to install twice.
name: argo-rollouts

image:
  # No image is published: build one with packaging/image, and name it here.
  repository: tidegate
  # Default: the chart's appVersion.
  tag: ""
  # In place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Manage only the release's namespace, with a Role and no ClusterRole.
namespaced: false
# Manage only these namespaces, with a Role in each.
namespaces: []
# With either of those two, also let Rollouts use ClusterAnalysisTemplates. That takes a ClusterRole.
clusterAnalysisTemplates: false

# Manage only the objects that carry this instance id.
instanceId: ""
# One leads, and the others stand by.
replicas: 1
# Split the namespaces among this many Deployments, each with those replicas.
shards: 1
# Further flags of `tidegate controller`.
extraArgs: []
extraEnv: []

crds:
  # They are upgraded with the chart, and stay when it is uninstalled. Those that somebody else installed are left alone.
  install: true

prometheus:
  # For every metric that names no address, as those of deploy/templates do not.
  address: ""

policies:
  # Admission policies, if the cluster serves them. They let Helm and Flux apply a Rollout's Services and routes, and
  # vouch for the names in Approvals and Releases.
  install: true

rbac:
  create: true
  # Extend Kubernetes' view, edit and admin roles to Rollouts. Only in a cluster-wide installation.
  aggregate: true
  # List, watch, create, patch and delete Secrets, for those that tidegate/versioned-config names.
  versionedSecrets: false
  # Further rights, such as those of a plugin.
  extraRules: []

serviceAccount:
  create: true
  annotations: {}

# The keys of the ConfigMap argo-rollouts-config, such as metricProviderPlugins. While this is empty, the chart leaves
# that ConfigMap alone.
config: {}

notifications:
  # Also read the notifications' ConfigMap and Secret from each Rollout's namespace, with the right to do so.
  selfService: false

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alerts: false
  # A ConfigMap with the label that Grafana's sidecar looks for.
  dashboard: false
  # Keeps a Rollout's namespace in `namespace`. Without it Prometheus renames that to `exported_namespace`.
  honorLabels: true
  # For the ServiceMonitor and the rules, so that your Prometheus selects them.
  labels: {}

resources:
  requests:
    cpu: 20m
    memory: 64Mi
  limits:
    ephemeral-storage: 1Gi

podLabels: {}
podAnnotations: {}
initContainers: []
extraVolumes: []
extraVolumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
