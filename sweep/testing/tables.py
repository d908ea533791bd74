from sweep.testing.reports import markdown as markdown
