# The operator, and the rights that it uses itself. See docs/operator.md.
apiVersion: v1
kind: Namespace
metadata:
  # That of Argo Rollouts' operator, so that the two compete for one Lease and never both act.
  name: argo-rollouts-manager-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidegate-operator
  namespace: argo-rollouts-manager-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidegate-operator
rules:
  - apiGroups: [argoproj.io]
    resources: [rolloutmanagers]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [rolloutmanagers/status]
    verbs: [patch]
  # Owner references need this, and `delete` on the owned, where OwnerReferencesPermissionEnforcement is on.
  - apiGroups: [argoproj.io]
    resources: [rolloutmanagers/finalizers]
    verbs: [update]

  # Kubernetes cannot limit `create` to a name. Everything else is.
  - apiGroups: [""]
    resources: [serviceaccounts, secrets, configmaps, services]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [create]

  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [argo-rollouts]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [argo-rollouts-notification-secret]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argo-rollouts-config]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [""]
    resources: [services]
    resourceNames: [argo-rollouts-metrics]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [argo-rollouts]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    resourceNames: [argo-rollouts, argo-rollouts-tidegate]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [argo-rollouts-aggregate-to-admin, argo-rollouts-aggregate-to-edit, argo-rollouts-aggregate-to-view]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [argo-rollouts-network-policy]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    resourceNames: [argo-rollouts]
    verbs: [get, list, watch, update, delete]

  # Server-side apply names what it creates.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings]
    resourceNames:
      - tidegate-hold
      - tidegate-names
      - tidegate-names-status
      - tidegate-names-verified
      - tidegate-selectors
      - tidegate-subsets
      - tidegate-weights
      - tidegate-workload-refs
    verbs: [get, create, patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [tidegate-approvers]
    verbs: [get, create, patch, delete]

  # Leader election
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [rolloutsmanager.argoproj.io]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidegate-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidegate-operator
subjects:
  - kind: ServiceAccount
    name: tidegate-operator
    namespace: argo-rollouts-manager-system
---
# Kubernetes lets nobody grant a right that they do not hold. grants.yaml lists those that the operator grants.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidegate-operator-grants
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidegate-operator-grants
subjects:
  - kind: ServiceAccount
    name: tidegate-operator
    namespace: argo-rollouts-manager-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidegate-operator
  namespace: argo-rollouts-manager-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tidegate-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tidegate-operator
    spec:
      serviceAccountName: tidegate-operator
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: tidegate:0.1.0
          command: [tidegate, operator]
          args: [--leader-elect]
          env:
            # The image of the controllers.
            - name: ARGO_ROLLOUTS_IMAGE
              value: tidegate:0.1.0
            # Where the one cluster-scoped RolloutManager may be.
            - name: CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES
              value: argo-rollouts
            # "true" admits one namespace-scoped RolloutManager in any namespace instead.
            - name: NAMESPACE_SCOPED_ARGO_ROLLOUTS
              value: "false"
          ports:
            - name: metrics
              containerPort: 8080
            - name: healthz
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz
          readinessProbe:
            httpGet:
              path: /readyz
              port: healthz
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            readOnlyRootFilesystem: true
