"""The workflow's support code: config, fingerprints, job execution and publishing."""
