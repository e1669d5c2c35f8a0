import picomatch from "picomatch";

/**
 * Actions that install, cache or store things. They ignore a token in the environment or in an input of the usual
 * names, or use it only to download public files.
 */
export const isInstaller = names(`
  actions/{cache,cache/restore,cache/save,upload-artifact,upload-artifact/merge,upload-pages-artifact,jekyll-build-pages}
  actions/setup-{go,java,python} actions/create-github-app-token tibdex/github-app-token
  github/codeql-action/{init,resolve-environment} gradle/{wrapper-validation-action,actions/wrapper-validation}
  docker/{setup-buildx-action,setup-qemu-action} snyk/actions/setup

  astral-sh/{setup-uv,ruff-action} oven-sh/setup-bun denoland/setup-deno volta-cli/action
  hashicorp/setup-terraform opentofu/setup-opentofu terraform-linters/setup-tflint azure/setup-helm msys2/setup-msys2
  erlef/setup-beam shivammathur/setup-php conda-incubator/setup-miniconda mamba-org/setup-micromamba prefix-dev/setup-pixi
  pdm-project/setup-pdm abatilo/actions-poetry biomejs/setup-biome subosito/flutter-action bazel-contrib/setup-bazel
  bazelbuild/setup-bazelisk julia-actions/setup-julia haskell-actions/setup arduino/setup-{protoc,task}
  extractions/setup-just google-github-actions/setup-gcloud foundry-rs/foundry-toolchain
  r-lib/actions/setup-{manifest,pandoc,r,r-dependencies,renv,tinytex} actions-rust-lang/setup-rust-toolchain
  dtolnay/rust-toolchain actions-rs/toolchain swatinem/rust-cache taiki-e/install-action sigstore/cosign-installer
  cachix/install-nix-action peaceiris/actions-hugo hendrikmuhs/ccache-action mozilla-actions/sccache-action
  jlumbroso/free-disk-space crazy-max/ghaction-import-gpg lycheeverse/lychee-action
`);

/** Actions that get the job's token only if a step hands it to them. What they would do with it is not known. */
export const isTokenless = names(`
  superfly/flyctl-actions/setup-flyctl azure/setup-kubectl helm/kind-action microsoft/setup-msbuild
  nuget/setup-nuget ilammy/msvc-dev-cmd snok/install-poetry stcarolas/setup-maven swift-actions/setup-swift
  android-actions/setup-android maxim-lobanov/setup-xcode mlugg/setup-zig browser-actions/setup-chrome
  aws-actions/setup-sam mymindstorm/setup-emsdk lukka/get-cmake peaceiris/actions-mdbook awalsh128/cache-apt-pkgs-action
  webfactory/ssh-agent supercharge/{mongodb,redis}-github-action

  github/codeql-action/autobuild actions/add-to-project bahmutov/npm-install ramsey/composer-install
  withastro/action redhat-actions/buildah-build pypa/cibuildwheel ammaraskar/sphinx-action r-lib/actions/check-r-package

  pre-commit/action psf/black chartboost/ruff-action crate-ci/typos
  ludeeus/action-shellcheck hadolint/hadolint-action davidanson/markdownlint-cli2-action ibiqlik/action-yamllint
  codespell-project/actions-codespell gaurav-nelson/github-action-markdown-link-check embarkstudios/cargo-deny-action
  securego/gosec snyk/actions/* anchore/scan-action trufflesecurity/trufflehog bridgecrewio/checkov-action
  sonarsource/sonarqube-{scan,quality-gate}-action codacy/codacy-coverage-reporter-action
  re-actors/alls-green test-summary/action

  aws-actions/{amazon-ecr-login,amazon-ecs-deploy-task-definition,amazon-ecs-render-task-definition}
  azure/{webapps-deploy,functions-action,aks-set-context} appleboy/{ssh,scp}-action
  google-github-actions/{deploy-cloudrun,get-gke-credentials,upload-cloud-storage}
  slackapi/slack-github-action rtcamp/action-slack-notify dawidd6/action-send-mail samkirkland/ftp-deploy-action
  peter-evans/dockerhub-description
`);

function names(patterns: string): (name: string) => boolean {
  return picomatch(patterns.trim().split(/\s+/));
}
