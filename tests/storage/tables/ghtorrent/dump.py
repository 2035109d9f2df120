"""A made-up dump in the form that MySQL's INTO OUTFILE writes."""

USERS = r"""-1,"unknown",\N,"0000-00-00 00:00:00","USR",1,0,\N,\N,\N,\N,\N,\N
1,"ann","Acme, \"Inc\"","2010-01-01 00:00:00","USR",0,0,13.4,52.5,"de",\N,"Berlin","Berlin"
2,"bo",\N,"2011-01-01 00:00:00","USR",0,0,\N,\N,\N,\N,\N,\N
3,"acme",\N,"2011-01-01 00:00:00","ORG",0,0,\N,\N,"us",\N,\N,\N
"""
PROJECTS = r"""1,"https://api.github.com/repos/ann/plots",1,"plots","Say \"hi\",\\N on\
two lines\\","R","2012-01-01 00:00:00",\N,0,"0000-00-00 00:00:00",\N
2,"https://api.github.com/repos/ann/maps",1,"maps",\N,\N,"2012-01-01 00:00:00",\N,0,\N,\N
3,"https://api.github.com/repos/ann/tiny",1,"tiny","N","C","2012-01-01 00:00:00",\N,0,\N,\N
4,"https://api.github.com/repos/acme/plots",3,"plots",\N,"R","2016-01-01 00:00:00",1,0,\N,\N
5,"https://api.github.com/repos/bo/old",2,"old",\N,\N,"2012-01-01 00:00:00",\N,1,\N,\N
6,"https://api.github.com/repos/bo/cut",2
"""
FOLLOWERS = """2,1,"2013-01-01 00:00:00"
3,1,"2017-05-01 00:00:00"
"""
WATCHERS = "".join(
    f'{repo},{user},"2014-01-01 00:00:00"\n'
    for repo, user in [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (3, 2)]
)


def write_dump(folder):
    folder.mkdir()
    texts = {"users": USERS, "projects": PROJECTS, "followers": FOLLOWERS, "watchers": WATCHERS}
    for table, text in texts.items():
        (folder / f"{table}.csv").write_text(text)
    return {table: folder / f"{table}.csv" for table in texts}
