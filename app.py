"""`python app.py` runs the `orthofit` command, and `app:server` is the WSGI application."""

if __name__ == "__main__":
    from orthofit.cli import main

    raise SystemExit(main())

if __name__ != "__mp_main__":  # a spawned worker process imports this module under that name
    from orthofit.data.store.uploads import Store
    from orthofit.server.application import create_app
    from orthofit.server.site import Site

    app = create_app(Site.from_listener(), Store())
    server = app.server
