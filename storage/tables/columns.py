"""The names that columns go by. Letter case, spaces and punctuation do not count."""

from storage.tables.layout import Layout

_REPO = {
    "repo": (
        "repo full_name name_with_owner repo_full_name repository_full_name repository repo.name "
        "repository_name repos repositories project slug name repo_url repository_url html_url url"
    ),
    # A bare name needs one of these beside it.
    "url": "repo.url repository_url html_url url",
    "owner": "owner repo_owner repository_owner owner.login org.login org organization",
}
_ACTOR = "actor actor.login user user.login login username author author.login sender.login"

# ClickHouse's `github_events`, whose bulk dump has no header.
_CLICKHOUSE = """file_time event_type actor_login repo_name created_at updated_at action comment_id
body path position line ref ref_type creator_user_login number title labels state locked assignee
assignees comments author_association closed_at merged_at merge_commit_sha requested_reviewers
requested_teams head_ref head_sha base_ref base_sha merged mergeable rebaseable mergeable_state
merged_by review_comments maintainer_can_modify commits additions deletions changed_files diff_hunk
original_position commit_id original_commit_id push_size push_distinct_size member_login
release_tag_name release_name review_state"""

EVENT_TABLE = Layout(
    _REPO
    | {
        "type": "type event_type event event_name kind",
        "created_at": "created_at timestamp datetime event_time created time event_date date day",
        "day": "date day event_date",
        "actor": _ACTOR,
        "event_id": "event_id id",
        "repo_id": "repo.id repository_id",
        "actor_id": "actor.id",
        "action": "action payload.action",
        "ref_type": "ref_type payload.ref_type",
        "merged": "merged pr_merged payload.pull_request.merged",
        "payload": "payload",
        "file_time": "file_time",
        "source": "source",
        "source_kind": "source_kind",
    },
    needs=(("repo",), ("type",), ("created_at",)),
    positions=tuple(_CLICKHOUSE.split()),
)

COUNT_TABLE = Layout(
    _REPO
    | {
        "day": "day date created_at timestamp time",
        "stars": "stars new_stars daily_stars star_count stargazers",
        "forks": "forks new_forks daily_forks fork_count",
        "total_stars": "total_stars cumulative_stars stars_total stargazers_count",
        "total_forks": "total_forks cumulative_forks forks_total forks_count",
    },
    needs=(("repo",), ("day",), ("stars", "forks", "total_stars", "total_forks")),
)

COVERAGE_TABLE = Layout(
    _REPO
    | {
        "type": "type event_type event types",
        "first_day": "first_day first_date start_day start_date from since start first",
        "last_day": "last_day last_date end_day end_date to through end last",
    },
    needs=(("repo",), ("first_day",), ("last_day",)),
)

REPO_LIST = Layout(_REPO, needs=(("repo",),))

_REPO_FACTS = {
    "description": "description about",
    "language": "language primary_language primary_language.name",
    "owner_type": "owner_type",
    "creator": "creator created_by",
    "state": "state",
    "archived": "archived is_archived",
}
_USER_FACTS = {
    "user_type": "user_type account_type type",
    "country": "country country_code",
    "location": "location",
    "followers": "followers followers_count followers.total_count",
    "following": "following following_count following.total_count",
    "repos": "public_repos repo_count repos repositories",
    "impact": "impact github_impact gh_impact",
}
_SHARED_FACTS = {
    "stars": "stars stargazers_count stargazer_count total_stars",
    "forks": "forks forks_count fork_count total_forks",
}
REPO_FACT_FIELDS = (*_REPO_FACTS, *_SHARED_FACTS)

PROFILE_TABLE = Layout(
    _REPO
    | _REPO_FACTS
    | _USER_FACTS
    | _SHARED_FACTS
    | {
        "repo": _REPO["repo"].replace(" repos repositories", ""),
        "actor": "login actor actor.login user user.login username account",
        "repo_id": "repo_id repository_id",
        "actor_id": "actor_id",
        "observed_at": "observed_at as_of fetched_at snapshot_date",
    },
    needs=(("repo", "actor"), tuple(_REPO_FACTS | _USER_FACTS | _SHARED_FACTS)),
)
