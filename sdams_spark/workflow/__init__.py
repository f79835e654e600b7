"""The jobs that change a store: refresh, train, pass the gates, publish."""
