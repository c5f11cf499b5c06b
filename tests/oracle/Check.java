import oracle.dbtools.parser.plsql.SyntaxError;

/** Reads statements that end in NUL, and prints a line for each: "ok", or what Oracle's grammar objects to. */
public class Check {
    public static void main(String[] arguments) throws Exception {
        String[] goals = {"sql_statement", "sql_statements", "subquery", "select"};
        for (String statement : new String(System.in.readAllBytes(), "UTF-8").split("\0")) {
            SyntaxError error = SyntaxError.checkSyntax(statement, goals);
            System.out.println(error == null ? "ok" : error.getDetailedMessage().replaceAll("\\s+", " "));
        }
    }
}
