# What people paste into tickets, and a scanner of source code passes over. These come on top of
# Kingfisher's own rules, and are in its format. The group is the credential.
rules:
  # Kingfisher reports one only beside its secret half.
  - id: triagedesk.aws-access-key
    name: AWS access key
    pattern: \b((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})\b

  - id: triagedesk.aws-secret-key
    name: AWS secret key, beside its access key
    pattern: (?:AKIA|ASIA)[A-Z0-9]{16}\b(?s:.{0,40}?)[^A-Za-z0-9/+]([A-Za-z0-9/+]{40})(?:[^A-Za-z0-9/+]|$)

  # Cut short, or quoted in a reply.
  - id: triagedesk.private-key
    name: Private key
    pattern: (-----BEGIN[A-Z ]{0,20} PRIVATE KEY[A-Z ]{0,6}-----(?:(?:[\s>]|\\[rn])+[A-Za-z0-9+/=]{16,})+)

  - id: triagedesk.url-password
    name: Password in a URL
    pattern: ://[^\s:/@"'<>]{0,64}:([^\s/"'<>\[]{3,128})@[\w\[]

  - id: triagedesk.authorization
    name: Authorization header
    pattern: (?i)(?:\bbearer|authorization["']?[ \t]*[:=][ \t]*["']?(?:basic|token|apikey))[ \t]+([\w.~+/=-]{12,})

  - id: triagedesk.password
    name: Password
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase|wort)|pwd|kennwort|contraseña|mot de passe|senha|пароль|Пароль|wachtwoord|hasło|lösenord|密码|密碼|パスワード|비밀번호|[_.]pass)(?:\\?["'*]{0,2}[ \t]*(?::|：|=>?)[ \t*]*| is:? )(?:\\?["'`])?([^\s"'`\\;&,<][^\s"'`\\<]{4}[;&,]?[^\s"'`\\;&,<]{1,123})

  # Whole, though it has a mark that would end it elsewhere.
  - id: triagedesk.password.quoted
    name: Password in quotes, as in JSON or SQL
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase)(?:["']?[ \t]*(?::|=>?)[ \t]*| )|identified (?:with \w+ )?by )["']([^\s"']{6,128})["']

  - id: triagedesk.password.option
    name: Password on a command line
    pattern: >-
      (?:--password +|sshpass -p ?|docker login [^\n]{0,100}?-p +|\bmysql(?:dump|admin)? (?:[^\n]{0,100}? )?-p)["']?([^\s"'`-][^\s"'`]{5,127})

  - id: triagedesk.password.cell
    name: Password in an XML element, or in the cell beside its label
    pattern: >-
      (?i)(?:<\w{0,20}password>|\| *password *\| *)([^\s<|]{6,128})(?:</| *\|)

  - id: triagedesk.token
    name: Token or key
    pattern: >-
      (?i)(?:secret|token|(?:api|access|account|secret|private|auth|routing)[ ._-]?key(?:_base)?|cookie:[^\n]{0,80}?sess(?:ion)?_?(?:id)?|[?&]sig(?:nature)?)(?:\\?["'*]{0,2}[ \t]*(?::|=>?)[ \t*]*| is:? )(?:\\?["'`])?([\w.~+/=%-]{16,})

  # Only where it ends its clause, unlike in "Reset password: button does nothing".
  - id: triagedesk.password.word
    name: Password that is a plain word
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase|wort)|pwd|kennwort)(?:["'*]{0,2}[ \t]?:[ \t*]*["'`]?|=["']?| = ["']| is:? ["'`]?)([a-z][a-z-]{3,40})(?:["`;&,)]|'(?:\W|$)|[.!]?[ \t\r]*(?:\n|$)|[.!] | and )

  # As in conf.set("fs.s3a.secret.key", "…"), or Hadoop's <name> and <value>.
  - id: triagedesk.token.pair
    name: Token or key, set by its name
    pattern: >-
      (?i)(?:secret|token|(?:api|access|account|secret|private|auth)[._-]?key)(?:["'],\s*["']|</name>\s*<value>)([\w.~+/=%-]{16,})(?:["']\s*\)|</value>)

  - id: triagedesk.password.pair
    name: Password, set by its name
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase)|secret(?:[._-]?key)?)(?:["'],\s*["']|</name>\s*<value>)([^\s"'<]{4,})(?:["']\s*\)|</value>)
