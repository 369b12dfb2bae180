"""Facts about chips, releases and dtypes, as data."""
