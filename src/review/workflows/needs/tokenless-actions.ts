import picomatch from "picomatch";

/** Actions that need no scope. They install tools, check code, or talk to another service with its own credentials. */
const TOKENLESS = `
  actions/{cache,cache/*,setup-*,upload-artifact,upload-artifact/merge,upload-pages-artifact,create-github-app-token}
  actions/{jekyll-build-pages,add-to-project} github/codeql-action/{init,autobuild,resolve-environment}
  docker/{setup-*,metadata-action} tibdex/github-app-token step-security/harden-runner

  {ruby,astral-sh,oven-sh,denoland,hashicorp,opentofu,terraform-linters,azure,microsoft,nuget,msys2,erlef,dart-lang}/setup-*
  {shivammathur,conda-incubator,mamba-org,prefix-dev,pdm-project,graalvm,sbt,swift-actions,android-actions,biomejs}/setup-*
  {maxim-lobanov,bazel-contrib,bazelbuild,julia-actions,ocaml,mlugg,goto-bus-stop,arduino,extractions,browser-actions}/setup-*
  {google-github-actions,aws-actions,actions-rust-lang,ko-build,stcarolas,supabase,mymindstorm,matlab-actions}/setup-*
  pnpm/{action-setup,setup} r-lib/actions/* haskell-actions/setup snok/install-poetry abatilo/actions-poetry volta-cli/action
  dtolnay/{rust-toolchain,install} actions-rs/{toolchain,cargo} swatinem/rust-cache taiki-e/install-action jdx/mise-action
  subosito/flutter-action sigstore/cosign-installer cachix/{install-nix-action,cachix-action} ilammy/msvc-dev-cmd
  peaceiris/actions-{hugo,mdbook} superfly/flyctl-actions/setup-flyctl bahmutov/npm-install ramsey/composer-install
  gradle/{wrapper-validation-action,actions/wrapper-validation} hendrikmuhs/ccache-action mozilla-actions/sccache-action
  lukka/{get-cmake,run-vcpkg,run-cmake} jlumbroso/free-disk-space awalsh128/cache-apt-pkgs-action helm/kind-action
  foundry-rs/foundry-toolchain microsoft/playwright-github-action withastro/action webfactory/ssh-agent
  {fwilhe2,dlang-community}/setup-* redhat-actions/buildah-build andstor/file-existence-action
  crazy-max/ghaction-import-gpg supercharge/{mongodb,redis}-github-action

  pre-commit/action psf/black {astral-sh,chartboost}/ruff-action isort/isort-action py-actions/flake8 crate-ci/typos
  ludeeus/action-shellcheck hadolint/hadolint-action davidanson/markdownlint-cli2-action ibiqlik/action-yamllint
  codespell-project/actions-codespell lycheeverse/lychee-action gaurav-nelson/github-action-markdown-link-check
  anishathalye/proof-html embarkstudios/cargo-deny-action golang/govulncheck-action securego/gosec snyk/actions/*
  aquasecurity/trivy-action anchore/scan-action trufflesecurity/trufflehog bridgecrewio/checkov-action
  sonarsource/sonar{cloud-github,qube-scan,qube-quality-gate}-action codacy/codacy-coverage-reporter-action
  pypa/cibuildwheel pyo3/maturin-action ammaraskar/sphinx-action re-actors/alls-green test-summary/action

  aws-actions/{amazon-ecr-login,amazon-ecs-*,aws-cloudformation-github-deploy}
  azure/{webapps-deploy,functions-action,docker-login,k8s-*,aks-set-context,use-kubelogin}
  google-github-actions/{deploy-*,get-gke-credentials,upload-cloud-storage} appleboy/{ssh,scp,telegram}-action
  slackapi/slack-github-action rtcamp/action-slack-notify dawidd6/action-send-mail samkirkland/ftp-deploy-action
  peter-evans/dockerhub-description akhileshns/heroku-deploy
`;

export const isTokenless = picomatch(TOKENLESS.trim().split(/\s+/));
