"""Alerts: what is new or rising in one period, against the periods before it."""
