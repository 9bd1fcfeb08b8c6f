from triagedesk.cli.main import main

main()
