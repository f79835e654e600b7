"""The one step that turns a review into its label, clauses and mentions."""
