//! Label and annotation keys. All but those that start with `tidegate/` are shared with Argo Rollouts.

/// The author of every write, as `managedFields` records it.
pub const FIELD_MANAGER: &str = "rollouts-controller";

/// Label: the version that a ReplicaSet, pod, run or Experiment belongs to. Also a key in Services' selectors.
pub const HASH_LABEL: &str = "rollouts-pod-template-hash";
/// Label: the controller that an object belongs to.
pub const INSTANCE_ID: &str = "argo-rollouts.argoproj.io/controller-instance-id";
/// Label on an AnalysisRun: its gate, one of the four `ROLLOUT_TYPE_*` values.
pub const ROLLOUT_TYPE: &str = "rollout-type";
pub const ROLLOUT_TYPE_STEP: &str = "Step";
pub const ROLLOUT_TYPE_BACKGROUND: &str = "Background";
pub const ROLLOUT_TYPE_PRE_PROMOTION: &str = "PrePromotion";
pub const ROLLOUT_TYPE_POST_PROMOTION: &str = "PostPromotion";
/// Label on a step's AnalysisRun.
pub const STEP_INDEX: &str = "step-index";
/// Label on a Job and its pods.
pub const ANALYSIS_RUN_UID: &str = "analysisrun.argoproj.io/uid";

// Annotations on Rollouts and ReplicaSets.
pub const REVISION: &str = "rollout.argoproj.io/revision";
pub const REVISION_HISTORY: &str = "rollout.argoproj.io/revision-history";
pub const DESIRED_REPLICAS: &str = "rollout.argoproj.io/desired-replicas";
/// The JSON of the `PodTemplateMetadata` that was added to a ReplicaSet's template.
pub const EPHEMERAL_METADATA: &str = "rollout.argoproj.io/ephemeral-metadata";
pub const WORKLOAD_GENERATION: &str = "rollout.argoproj.io/workload-generation";
pub const SCALE_DOWN_DEADLINE: &str = "scale-down-deadline";
pub const NOTIFIED: &str = "notified.notifications.argoproj.io";
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Annotation on a user's Service or routing object: the Rollout that steers it.
pub const MANAGED_BY: &str = "argo-rollouts.argoproj.io/managed-by-rollouts";

// Annotations on an Experiment's ReplicaSets and Services.
pub const EXPERIMENT_NAME: &str = "experiment.argoproj.io/name";
pub const EXPERIMENT_TEMPLATE_NAME: &str = "experiment.argoproj.io/template-name";

// Annotations on a Job.
pub const ANALYSIS_RUN_NAME: &str = "analysisrun.argoproj.io/name";
pub const ANALYSIS_RUN_NAMESPACE: &str = "analysisrun.argoproj.io/namespace";
pub const ANALYSIS_RUN_METRIC_NAME: &str = "analysisrun.argoproj.io/metric-name";

/// Annotation on a run or Experiment that the controller ended, which therefore never counts as a pass.
pub const CANCEL_REASON: &str = "tidegate/cancel-reason";

/// Annotation on a ReplicaSet: `promoted:3`, `aborted:4` or `superseded:5`, with the revision it had then.
pub const OUTCOME: &str = "tidegate/outcome";
/// How the annotations of a Rollout begin that hold what its ReplicaSets are made from. The hash follows.
pub const BLUEPRINT_PREFIX: &str = "tidegate/replica-set-";
/// Annotation on a stable ReplicaSet that replaces a deleted one, until it has all its pods.
pub const REBUILT: &str = "tidegate/rebuilt";
/// Annotation on a ReplicaSet: `HASH:REVISION`, the version that was stable when it got that revision.
pub const FALLBACK: &str = "tidegate/fallback";
/// Annotation on a ReplicaSet: neither it nor an earlier version of its Rollout has been given a pod.
pub const NEVER_HAD_PODS: &str = "tidegate/never-had-pods";

/// Annotation on a Rollout: the notifications that a controller had yet to deliver when it stopped.
pub const NOTIFICATIONS_DUE: &str = "tidegate/notifications-due";

/// The topology key of the injected anti-affinity term.
pub const HOSTNAME_TOPOLOGY: &str = "kubernetes.io/hostname";

/// Annotation on a ReplicaSet: the scale-down deadline that it still had when it got a new revision.
pub const EARLIER_DEADLINE: &str = "tidegate/earlier-deadline";
/// Annotation on a ReplicaSet that no traffic should reach any more: when its last pods may go.
pub const DRAINED_AT: &str = "tidegate/drained-at";
/// Annotation on a ReplicaSet: a digest of the Rollout's annotations as they were last copied to it.
pub const INHERITED: &str = "tidegate/inherited";
/// Annotation on a Rollout: `true` keeps each browser on the version that it first met.
pub const STICKY: &str = "tidegate/sticky";
/// Annotation on a Rollout: `number` or `string`, the type of its `status.observedGeneration`.
pub const OBSERVED_GENERATION: &str = "tidegate/observed-generation";
/// Annotation on a Rollout: the controller has set `spec.replicas`, and has yet to give up its ownership.
pub const DEFAULTED_REPLICAS: &str = "tidegate/defaulted-replicas";
/// Annotation on a Deployment: `ROLLOUT:REPLICAS`, the Rollout that has emptied it and the pods that it would need back.
pub const EMPTIED_BY: &str = "tidegate/emptied-by";
/// Annotation on a Service, written by the admission policy: the hash that it keeps in the selector.
pub const KEPT_HASH: &str = "tidegate/kept-hash";
/// Annotation on a Rollout: the ConfigMaps and Secrets whose content belongs to its versions.
pub const VERSIONED_CONFIG: &str = "tidegate/versioned-config";
/// Annotation on a ReplicaSet's pod template: the copy that its pods read in place of each source.
pub const CONFIG_COPIES: &str = "tidegate/config";
/// Annotation on a Rollout: the copy that each source's present content has.
pub const CONFIG_RECORD: &str = "tidegate/config-sources";
/// Annotation on a Rollout, until the controller has recorded it: the copies that an undo asks for.
pub const RESTORE_CONFIG: &str = "tidegate/restore-config";
/// Annotation on a ReplicaSet: how its configuration differs from that of the version that was stable, a line for each key.
pub const CONFIG_CHANGES: &str = "tidegate/config-changes";
/// Label on the copy of a ConfigMap or Secret.
pub const CONFIG_COPY: &str = "tidegate/config-copy";
/// Annotation on such a copy: `ROLLOUT SOURCE`.
pub const COPY_OF: &str = "tidegate/copy-of";
/// Annotation on a Rollout or its workload, written by the admission policy: `GENERATION USER`, who last changed its
/// pod template.
pub const CHANGED_BY: &str = "tidegate/changed-by";
/// Annotation on a Rollout, written by the admission policy: who last changed `spec.paused`.
pub const PAUSED_BY: &str = "tidegate/paused-by";
/// Label on a Release until its attempt has ended: `running`, or `unapproved` once it has waited for an approval.
pub const OPEN_RELEASE: &str = "tidegate/open";
/// Label on a Release: its Rollout, cut to fit.
pub const RELEASE_OF: &str = "tidegate/rollout";
/// Annotation on a Rollout or its workload: the admission policy is to note who changes it.
pub const RECORD_NAMES: &str = "tidegate/record-names";
/// Label that Kubernetes gives the pods of a StatefulSet or a DaemonSet: their ControllerRevision's name, or its hash.
pub const REVISION_HASH_LABEL: &str = "controller-revision-hash";
/// Annotation on a StatefulSet or a DaemonSet: the Rollout that holds it.
pub const HELD_BY: &str = "tidegate/held-by";
/// Annotation on such a workload: its `updateStrategy` from before, as JSON.
pub const ORIGINAL_STRATEGY: &str = "tidegate/original-strategy";
/// Annotation on such a workload: see [`crate::in_place::Withheld`].
pub const WITHHELD: &str = "tidegate/withheld";
/// Annotation on such a workload while its `revisionHistoryLimit` is raised: `OWN RAISED`.
pub const HISTORY_LIMIT: &str = "tidegate/history-limit";
/// Annotation on the Rollout of a DaemonSet: a label selector for the nodes that go first.
pub const FIRST_NODES: &str = "tidegate/first-nodes";
