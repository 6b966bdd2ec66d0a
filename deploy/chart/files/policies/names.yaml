# Notes who changed a pod template or gave a command, for the record and for approvals. It acts on objects with the
# annotation tidegate/record-names, and on any write that would forge a name.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: tidegate-names
spec:
  # A policy that fails must not stop anybody's write.
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        resources: [rollouts]
        operations: [CREATE, UPDATE]
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: has-names
      expression: >-
        ['tidegate/record-names', 'tidegate/changed-by', 'tidegate/paused-by'].exists(key,
          object.metadata.?annotations[?key].hasValue() || oldObject != null && oldObject.metadata.?annotations[?key].hasValue())
    - name: changes-them
      expression: >-
        oldObject == null || object.spec.?template != oldObject.spec.?template || object.spec.?paused != oldObject.spec.?paused ||
        ['tidegate/changed-by', 'tidegate/paused-by'].exists(key,
          object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
  variables:
    - name: old
      expression: "oldObject == null ? dyn({'metadata': dyn({}), 'spec': dyn({})}) : oldObject"
    # The controller puts the stable template into a workload for a while, and is not its author.
    - name: isController
      expression: >-
        request.?options.?fieldManager.orValue('') == 'rollouts-controller' &&
        authorizer.group('delivery.tidegate').resource('releases').namespace(request.namespace).check('patch').allowed()
    - name: names
      expression: >-
        {
          'changed-by': object.spec.?template == variables.old.spec.?template || variables.isController ?
            string(variables.old.metadata.?annotations[?'tidegate/changed-by'].orValue('')) :
            string(variables.old.metadata.?generation.orValue(0) + 1) + ' ' + request.userInfo.username,
          'paused-by': object.spec.?paused.orValue(false) == variables.old.spec.?paused.orValue(false) ?
            string(variables.old.metadata.?annotations[?'tidegate/paused-by'].orValue('')) :
            string(request.userInfo.username)
        }
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
          ['changed-by', 'paused-by']
            .filter(key, object.metadata.?annotations[?('tidegate/' + key)].orValue('') != variables.names[key])
            .map(key, variables.names[key] == '' ?
              JSONPatch{op: 'remove', path: '/metadata/annotations/tidegate~1' + key} :
              JSONPatch{op: 'add', path: '/metadata/annotations/tidegate~1' + key, value: variables.names[key]})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tidegate-names
spec:
  policyName: tidegate-names
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: tidegate-names-status
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        resources: [rollouts/status]
        operations: [UPDATE]
  matchConditions:
    - name: has-a-status
      expression: has(object.status) && has(oldObject.status)
    - name: commands-or-forges
      expression: >-
        object.status.?commandedBy != oldObject.status.?commandedBy ||
        ['tidegate/record-names', 'tidegate/changed-by'].exists(key, oldObject.metadata.?annotations[?key].hasValue()) &&
          ['abort', 'promoteFull', 'pauseConditions', 'currentStepIndex', 'stableRS'].exists(field,
            object.status[?field] != oldObject.status[?field]) ||
        ['Release', 'ControllerState'].exists(kept,
          object.status.?conditions.orValue([]).filter(it, it.type == kept).map(it, it.message) !=
            oldObject.status.?conditions.orValue([]).filter(it, it.type == kept).map(it, it.message) &&
          (kept == 'Release' || oldObject.metadata.?annotations[?'tidegate/record-names'].hasValue())) &&
          !authorizer.group('delivery.tidegate').resource('releases').namespace(request.namespace).check('patch').allowed()
  variables:
    - name: names
      expression: >-
        {'abort': ['abort'], 'promoteFull': ['promoteFull'], 'promote': ['pauseConditions', 'currentStepIndex']}
          .transformMap(command, fields, fields.exists(field, object.status[?field] != oldObject.status[?field]) ?
            string(request.userInfo.username) : string(oldObject.status.?commandedBy[?command].orValue('')))
    # Whoever may write Releases could forge the record anyway.
    - name: keepsRecord
      expression: authorizer.group('delivery.tidegate').resource('releases').namespace(request.namespace).check('patch').allowed()
    - name: isPerson
      expression: "!request.userInfo.username.startsWith('system:serviceaccount:')"
    # Release holds the record of the attempt under way, and ControllerState the step that a user has left. A controller
    # without the right to write Releases must still be able to write the second.
    - name: keptTypes
      expression: "variables.isPerson ? ['Release', 'ControllerState'] : ['Release']"
    - name: kept
      expression: oldObject.status.?conditions.orValue([]).filter(it, it.type in variables.keptTypes)
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'add', path: '/status/commandedBy', value: variables.names}]"
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          object.status.?conditions.orValue([]).filter(it, it.type in variables.keptTypes) == variables.kept ||
          variables.keepsRecord ? [] :
          [JSONPatch{op: 'add', path: '/status/conditions',
            value: object.status.?conditions.orValue([]).filter(it, !(it.type in variables.keptTypes)) + variables.kept}]
    # A person cannot promote by writing the result. Argo Rollouts, which has a service account, still can.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !has(oldObject.status.stableRS) || object.status.?stableRS == oldObject.status.?stableRS ||
          !variables.isPerson || variables.keepsRecord ? [] :
          [JSONPatch{op: 'add', path: '/status/stableRS', value: oldObject.status.stableRS}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tidegate-names-status
spec:
  policyName: tidegate-names-status
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: tidegate-names-verified
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - apiGroups: [delivery.tidegate]
        apiVersions: ["*"]
        resources: [releases]
        operations: [CREATE]
  mutations:
    # This is how a Release shows that the two policies above were in force.
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'add', path: '/spec/namesVerified', value: true}]"
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tidegate-names-verified
spec:
  policyName: tidegate-names-verified
