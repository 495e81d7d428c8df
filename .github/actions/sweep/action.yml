name: ctfscore sweep
description: Lint a rubric, and fail if one of its checks passes against a useless app.

inputs:
  rubric:
    description: The rubric's folder in the checkout.
    default: rubric
  image:
    description: The ctfscore image. By default, the one released with this action's tag.

runs:
  using: composite
  steps:
    - name: Lint and sweep
      shell: bash
      env:
        RUBRIC_DIR: ${{ inputs.rubric }}
        IMAGE: ${{ inputs.image }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        if [ -z "$IMAGE" ] && [[ $REF != v* ]]; then
          echo "::error::Use this action at a release's tag, or give it an image."
          exit 2
        fi
        for gate in lint sweep; do
          docker run --rm --network none --volume "$GITHUB_WORKSPACE:/checkout:ro" --workdir /checkout \
            --env RUBRIC_DIR --env GITHUB_ACTIONS "${IMAGE:-ghcr.io/${REPOSITORY,,}:$REF}" "$gate"
        done
