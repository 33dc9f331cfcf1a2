from stormdesk_app.cli.main import main

main()
