---
# The settings' defaults are in meta/argument_specs.yml. This is one of the role's results.
hpa_bench_built_image: ""
