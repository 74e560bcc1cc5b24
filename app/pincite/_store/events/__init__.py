"""The feed of events, and the webhooks that deliver it. The triggers of sql/events.sql write the events."""
