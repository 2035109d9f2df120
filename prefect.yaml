# The deployments of `gitevolve serve`, for a team with a Prefect server of its own:
#
#   prefect work-pool create gitevolve --type process
#   GITEVOLVE_WORKSPACE=/srv/gitevolve prefect deploy --all
#   PYTHONSAFEPATH=1 prefect worker start --pool gitevolve
#
# The worker imports the flows from its own installation of GitEvolve, so no code is pulled.
name: gitevolve
pull: []

definitions:
  work_pool: &work_pool
    name: gitevolve
    job_variables:
      env:
        # Keeps other modules called `storage` or `tasks` off the import path.
        PYTHONSAFEPATH: "1"
        DO_NOT_TRACK: "1"
  parameters: &parameters
    workspace: "{{ $GITEVOLVE_WORKSPACE }}"

deployments:
  - name: check
    description: Say which dependencies may go a year without development.
    entrypoint: flows.check.check
    work_pool: *work_pool
    parameters: *parameters
    schedules:
      - slug: weekly
        cron: "0 6 * * 1"
        timezone: UTC
        active: false
  - name: backfill
    description: Download and ingest the GH Archive hours that are not stored yet.
    entrypoint: flows.backfill.backfill
    work_pool: *work_pool
    parameters: *parameters
  - name: fetch
    description: Get the history of some repositories straight from the GitHub API.
    entrypoint: flows.fetch.fetch
    work_pool: *work_pool
    parameters: *parameters
  - name: simulate
    description: Forecast what will happen in some repositories.
    entrypoint: flows.simulate.simulate
    work_pool: *work_pool
    parameters: *parameters
  - name: evaluate
    description: Score past forecasts against what happened, beside simple baselines.
    entrypoint: flows.evaluate.evaluate
    work_pool: *work_pool
    parameters: *parameters
  - name: popularity
    description: Backtest, then forecast, stars and forks in bins of 10 days.
    entrypoint: flows.popularity.popularity
    work_pool: *work_pool
    parameters: *parameters
  - name: pretrain
    description: Train weights on many repositories, for the other commands to start from.
    entrypoint: flows.pretrain.pretrain
    work_pool: *work_pool
    parameters: *parameters
  - name: reproduce
    description: Run the experiments of the GitEvolve paper, and write its tables and figures.
    entrypoint: flows.reproduce.reproduce
    work_pool: *work_pool
    parameters: *parameters
  - name: refresh
    description: >-
      Bring in what is new, then forecast events and popularity.
      The daily schedule reads the GitHub API, and the monthly one reads GH Archive.
    entrypoint: flows.refresh.refresh
    work_pool: *work_pool
    parameters: *parameters
    schedules:
      - slug: monthly-archive
        cron: "0 3 1 * *"
        timezone: UTC
        active: false
        parameters: { data: archive }
      - slug: daily-api
        cron: "0 5 * * *"
        timezone: UTC
        active: false
        parameters: { data: api }
