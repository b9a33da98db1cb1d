"""Scores a catalogue on a Dask cluster: the metric-cluster command."""
