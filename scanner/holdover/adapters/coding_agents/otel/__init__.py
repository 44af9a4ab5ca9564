"""OpenTelemetry traces and logs of agents, as OTLP JSON."""
