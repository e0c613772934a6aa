import java.net.InetSocketAddress;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jgit.http.server.GitServlet;

/** Serves the repositories in a folder with JGit's default settings. Arguments: the folder and a port. */
public class Host {
  public static void main(String[] args) throws Exception {
    var git = new ServletHolder(new GitServlet());
    git.setInitParameter("base-path", args[0]);
    git.setInitParameter("export-all", "true");
    var context = new ServletContextHandler();
    context.addServlet(git, "/*");
    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[1])));
    server.setHandler(context);
    server.start();
  }
}
