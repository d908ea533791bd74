"""Import these from sweep.engine.finding."""

from sweep.engine.finding import job_for, whole_job

__all__ = ["job_for", "whole_job"]
