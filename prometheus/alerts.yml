# Alerts for `mcptether watch --metrics`. They expect its scrape job to be called "mcptether".
groups:
  - name: mcptether
    rules:
      - alert: McpServerDisconnected
        expr: mcptether_findings{rule="disconnected", severity="error"} > 0
        labels:
          severity: critical
        annotations:
          summary: "An agent on {{ $labels.instance }} has lost the MCP server {{ $labels.server }}"
          description: "Run `mcptether check` in {{ $labels.project }} for the cause and the remedy."

      - alert: McpServerCrashLoop
        expr: mcptether_findings{rule="crash-loop"} > 0
        labels:
          severity: critical
        annotations:
          summary: "The MCP server {{ $labels.server }} on {{ $labels.instance }} keeps crashing"
          description: "mcptether_restarts_total has the causes."

      # Every other way to lose a server: a rejected token, a hang, a dead bridge, a refused tool list.
      - alert: McpConnectionBroken
        expr: >
          (mcptether_connections{state="broken"} - ignoring (state) mcptether_connections_mending > 0)
          unless ignoring (rule, severity)
          (mcptether_findings{rule="disconnected", severity="error"} > 0 or mcptether_findings{rule="crash-loop"} > 0)
        labels:
          severity: critical
        annotations:
          summary: "An agent on {{ $labels.instance }} cannot call the tools of {{ $labels.server }}"
          description: "Run `mcptether check` in {{ $labels.project }} for the evidence and the remedy."

      # A restart takes moments, and some clients reconnect only on their next call.
      - alert: McpConnectionNotMended
        expr: mcptether_connections_mending > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A connection to {{ $labels.server }} on {{ $labels.instance }} should mend by itself, and has not"
          description: "Run `mcptether check` in {{ $labels.project }} for the evidence."

      - alert: McpToolsStripped
        expr: mcptether_tools_stripped > 0
        # Long enough for a deploy to update a server and then its whitelist.
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "A whitelist strips {{ $value }} tools of {{ $labels.server }} on {{ $labels.instance }}"
          description: "Run `mcptether check` in {{ $labels.project }} for their names."

      - alert: McptetherFailing
        expr: mcptether_monitor_failing > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "mcptether on {{ $labels.instance }} runs but cannot see"
          description: "Its /healthz gives the reason. After an upgrade, restart it."

      - alert: McptetherDown
        expr: up{job="mcptether"} == 0 or (timestamp(mcptether_last_look_timestamp_seconds) - mcptether_last_look_timestamp_seconds) > 60
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Nothing is watching the MCP servers on {{ $labels.instance }}"
          description: "`mcptether watch` is not running, cannot be reached, or has stalled."
