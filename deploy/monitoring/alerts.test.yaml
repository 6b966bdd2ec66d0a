# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a long wait for pods is stuck, and one for a person is not
    interval: 1m
    input_series:
      - {series: 'tidegate_rollout_waiting_since_timestamp_seconds{namespace="shop",name="web",reason="Pods",pod="a"}', values: 0x30}
      - {series: 'tidegate_rollout_waiting_since_timestamp_seconds{namespace="shop",name="web",reason="Pods",pod="b"}', values: 0x30}
      - {series: 'tidegate_rollout_waiting_since_timestamp_seconds{namespace="shop",name="api",reason="Approval"}', values: 0x30}
    alert_rule_test:
      - {alertname: RolloutStuck, eval_time: 14m}
      - alertname: RolloutStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, name: web, reason: Pods}
            exp_annotations:
              summary: Rollout shop/web is stuck on Pods
              description: It has waited for over 15 minutes. `tidegate explain` says why.

  - name: a pause that outlasts its end is overdue
    interval: 1m
    input_series:
      - series: tidegate_rollout_overdue_seconds{namespace="ops",exported_namespace="shop",name="web",reason="TimedPause"}
        values: 0 0 0 1 61 121 181
    alert_rule_test:
      - {alertname: RolloutOverdue, eval_time: 3m}
      - alertname: RolloutOverdue
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, exported_namespace: shop, name: web, reason: TimedPause}
            exp_annotations:
              summary: Rollout shop/web is past the end of its TimedPause
              description: The controller should have acted over a minute ago. Look at its log.

  - name: errors in a row fire, and so does an end in Error for a while
    interval: 1m
    input_series:
      - {series: 'tidegate_analysis_run_consecutive_errors{namespace="shop",name="run",metric="m"}', values: 0 1 0 1 2 3 stale}
      - {series: 'analysis_run_info{namespace="shop",name="run",phase="Error"}', values: _ _ _ _ _ _ 1x60}
    alert_rule_test:
      - {alertname: RolloutAnalysisErroring, eval_time: 3m}
      - alertname: RolloutAnalysisErroring
        eval_time: 4m
        exp_alerts: &erroring
          - exp_labels: {severity: warning, namespace: shop, name: run}
            exp_annotations:
              summary: AnalysisRun shop/run cannot measure
              description: Its provider is unreachable, or its query or condition is wrong.
      - {alertname: RolloutAnalysisErroring, eval_time: 15m, exp_alerts: *erroring}
      - {alertname: RolloutAnalysisErroring, eval_time: 30m}

  - name: one failed attempt is quiet, and a loss or many failures are not
    interval: 1m
    input_series:
      - {series: 'tidegate_notifications_dropped_total{reason="refused"}', values: 0x19 1x60}
      - {series: 'notification_send_error{namespace="shop",name="web"}', values: 1x49 2+1x20}
    alert_rule_test:
      - {alertname: RolloutNotificationsFailing, eval_time: 15m}
      - alertname: RolloutNotificationsFailing
        eval_time: 21m
        exp_alerts: &failing
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Notifications of Rollouts are failing or lost
              description: The controller's log names the receiver and the cause.
      - {alertname: RolloutNotificationsFailing, eval_time: 45m}
      - {alertname: RolloutNotificationsFailing, eval_time: 60m, exp_alerts: *failing}

  - name: a handover is quiet, and two standbys or no controller are not
    interval: 1m
    input_series:
      - {series: 'tidegate_leader{job="rollouts",pod="a"}', values: 1 1 0x12}
      - {series: 'tidegate_leader{job="rollouts",pod="b"}', values: 0 0 0 1 1 1 0x8}
    alert_rule_test:
      - {alertname: RolloutControllerHasNoLeader, eval_time: 4m}
      - alertname: RolloutControllerHasNoLeader
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: rollouts}
            exp_annotations: &leaderless
              summary: No controller acts on Rollouts
              description: None is scraped, holds the Lease, or can read the cluster. Updates and aborts stand still.
      - alertname: RolloutControllerHasNoLeader
        eval_time: 30m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *leaderless}]

  - name: a watch that fails for a moment is quiet, and one that keeps failing is not
    interval: 1m
    input_series:
      - {series: 'tidegate_watch_failing{kind="Service",pod="a"}', values: 1 stale}
      - {series: 'tidegate_watch_failing{kind="Rollout",pod="a"}', values: 1 1 1 stale 1x10}
    alert_rule_test:
      - {alertname: RolloutControllerCannotWatch, eval_time: 4m}
      - alertname: RolloutControllerCannotWatch
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, kind: Rollout}
            exp_annotations:
              summary: The controller cannot watch the kind Rollout
              description: It does not see changes to these objects in time, which may include aborts. Its log names the fix.

  - name: passes that keep failing are reported without any status
    interval: 1m
    input_series:
      - series: 'tidegate_reconcile_failing_since_timestamp_seconds{kind="Rollout",namespace="shop",name="web"}'
        values: 0x10
    alert_rule_test:
      - {alertname: RolloutControllerCannotWrite, eval_time: 4m}
      - alertname: RolloutControllerCannotWrite
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, kind: Rollout, namespace: shop, name: web}
            exp_annotations:
              summary: The controller fails on Rollout shop/web
              description: For over 5 minutes its requests were refused or had no effect, so its status may be outdated. The log has the cause.

  - name: a retreat that does not end is stuck, and one that has ended is not
    interval: 1m
    input_series:
      - {series: 'tidegate_rollout_waiting_since_timestamp_seconds{namespace="shop",name="web",reason="Aborted"}', values: 0x30}
      - {series: 'tidegate_rollout_retreating{namespace="shop",name="web"}', values: 1x30}
      - {series: 'tidegate_rollout_waiting_since_timestamp_seconds{namespace="shop",name="api",reason="Aborted"}', values: 0x30}
      - {series: 'tidegate_rollout_retreating{namespace="shop",name="api"}', values: 1 0x29}
    alert_rule_test:
      - alertname: RolloutStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, name: web, reason: Aborted}
            exp_annotations:
              summary: Rollout shop/web is stuck on Aborted
              description: It has waited for over 15 minutes. `tidegate explain` says why.

  - name: every shard needs a leader
    interval: 1m
    input_series:
      - {series: 'tidegate_leader{job="rollouts",shard="0/2"}', values: 1x20}
      - {series: 'tidegate_leader{job="rollouts",shard="1/2"}', values: 1x5 stale}
      - {series: 'tidegate_shards{job="rollouts"}', values: 2x20}
    alert_rule_test:
      - {alertname: RolloutControllerHasNoLeader, eval_time: 5m}
      - alertname: RolloutControllerHasNoLeader
        eval_time: 10m
        exp_alerts: [{exp_labels: {severity: critical, job: rollouts}, exp_annotations: *leaderless}]
